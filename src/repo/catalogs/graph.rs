//! Cycles in a graph of numbered nodes, found with no recursion however long its paths are.

pub struct Cycle {
    /// The node whose edge leads back to the first.
    pub closed_by: usize,
    /// The first nodes of the cycle, as many as are worth showing.
    pub start: Vec<usize>,
    length: usize,
}

impl Cycle {
    const MOST_SHOWN: usize = 8;

    pub fn route<'a>(&self, name: impl Fn(usize) -> &'a str) -> String {
        let gap = (self.length > self.start.len()).then_some("…");
        let stops: Vec<&str> = self
            .start
            .iter()
            .map(|&node| name(node))
            .chain(gap)
            .chain([name(self.start[0])])
            .collect();
        stops.join(" → ")
    }
}

/// One cycle for each edge that leads back into the path being followed. A diamond has none.
pub fn cycles<'g>(nodes: usize, edges: impl Fn(usize) -> &'g [usize]) -> Vec<Cycle> {
    #[derive(Clone, Copy)]
    enum Mark {
        Unseen,
        OnPathAt(usize),
        Done,
    }
    let mut marks = vec![Mark::Unseen; nodes];
    let mut found = Vec::new();
    for start in 0..nodes {
        let mut path = Vec::new();
        let mut next = Some(start);
        while next.is_some() || !path.is_empty() {
            match next.map(|node| (node, marks[node])) {
                Some((node, Mark::Unseen)) => {
                    marks[node] = Mark::OnPathAt(path.len());
                    path.push((node, edges(node).iter()));
                }
                Some((_, Mark::OnPathAt(depth))) => {
                    let start = path[depth..]
                        .iter()
                        .map(|(node, _)| *node)
                        .take(Cycle::MOST_SHOWN)
                        .collect();
                    found.push(Cycle {
                        closed_by: path[path.len() - 1].0,
                        start,
                        length: path.len() - depth,
                    });
                }
                Some((_, Mark::Done)) => {}
                None => {
                    if let Some((node, _)) = path.pop() {
                        marks[node] = Mark::Done;
                    }
                }
            }
            next = path.last_mut().and_then(|(_, rest)| rest.next().copied());
        }
    }
    found
}
