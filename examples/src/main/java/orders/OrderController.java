package orders;

import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class OrderController {
    @GetMapping("/order-statuses")
    List<String> statuses() {
        return List.of("placed", "paid", "shipped");
    }
}
