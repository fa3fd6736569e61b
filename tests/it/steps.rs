//! What the bundle for one step holds.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{Run, Sandbox, items, texts};

const OPENAPI: &str = "\
paths:
  /loans:
    post:
      requestBody:
        $ref: '#/components/schemas/Request'
  /loans/{id}:
    delete:
      summary: Ends it early
components:
  schemas:
    Request:
      required: [barcode]
    Shelf:
      required: [height]
";

/// With no room for sections that are only near in words, but for the nearest.
fn project(task: &str, files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::with_files(&[(".specify/memory/constitution.md", "Be brief.\n")]);
    project.rules("settings.step = { sections = 0, section_bytes = 200 }");
    project
        .write("specs/001-loans/spec.md", "# Loans\n")
        .write("specs/001-loans/plan.md", "# Plan\n\nA service.\n");
    project.write("specs/001-loans/tasks.md", format!("- [ ] T001 {task}\n"));
    for (path, text) in files {
        project.write(&format!("specs/001-loans/{path}"), text);
    }
    project
}

fn step(project: &Sandbox, options: &str) -> Run {
    project
        .run(&format!("context --intent implement --step T001 {options}"))
        .exits(0)
}

#[test]
fn an_endpoint_brings_its_openapi_path_and_the_schemas_that_it_refers_to() {
    let project = project("Implement POST /loans", &[("contracts/api.yaml", OPENAPI)]);
    step(&project, "--bundle")
        .prints(&["````yaml\npaths:\n  /loans:", "barcode"])
        .omits(&["Ends it early", "height"]);
}

#[test]
fn a_reference_means_the_schema_of_its_own_document() {
    let other = "components:\n  schemas:\n    Request:\n      required: [postcode]\n";
    let project = project(
        "Implement POST /loans",
        &[
            ("contracts/api.yaml", OPENAPI),
            ("contracts/branches.yaml", other),
        ],
    );
    step(&project, "--bundle")
        .prints(&["barcode"])
        .omits(&["postcode"]);
}

#[test]
fn each_name_brings_the_section_that_defines_it_and_the_rest_are_named() {
    let model = "## Loan\n\nNot this.\n\n## LoanRecord\n\n### Fields\n\nA due date.\n\n## Storage\n\n\
        ```sql\nCREATE TABLE late_fees (cents int);\n```\n\n## Notes\n\nA LoanRecord is kept for a year.\n";
    let project = project(
        "Store a LoanRecord and late_fees with `FeeClock`",
        &[("data-model.md", model)],
    );
    step(&project, "--bundle")
        .prints(&[
            "A due date.",
            "cents int",
            "Named only in the task: `FeeClock`.",
        ])
        .omits(&["Not this.", "for a year"]);
}

#[test]
fn a_long_section_is_cut_outside_code_and_says_so() {
    let code = "field: text\n\n".repeat(20);
    let rest = "More words follow here. ".repeat(5);
    let model = format!("## LoanRecord\n\n```\n{code}```\n\n{rest}\n");
    let project = project("Store a LoanRecord", &[("data-model.md", &model)]);
    step(&project, "--bundle")
        .prints(&[&format!("```\n{code}```\n\n[…]")])
        .omits(&["More words"]);
}

#[test]
fn without_a_bundle_every_format_gives_the_bundles_lines() {
    let project = project(
        "Implement DELETE /loans/{id}",
        &[("contracts/api.yaml", OPENAPI)],
    );
    let bundled = step(&project, "--bundle --format json").json("context");
    let places = items(&bundled["bundle"]["files"])
        .map(|file| json!({"path": file["path"], "lines": file["lines"]}));
    assert_eq!(
        step(&project, "").json("context")["target"]["step"]["read"],
        json!(places.collect::<Vec<_>>())
    );
    step(&project, "--format text")
        .prints(&["contracts/api.yaml: lines 1, 6-8"])
        .omits(&["Must read"]);
    step(&project, "--format markdown").prints(&["step T001", "contracts/api.yaml`: lines 1, 6-8"]);
}

#[test]
fn a_task_that_cites_nothing_gets_each_requirement_that_it_names() {
    let requirements = [
        "Renewals are limited",
        "Fines accrue daily",
        "Reminders are sent",
        "Shelves are counted",
    ];
    let deltas: String = requirements
        .iter()
        .map(|title| format!("### Requirement: {title}\nIt SHALL be so.\n\n"))
        .collect();
    let project = Sandbox::with_files(&[
        ("openspec/changes/loans/specs/desk/spec.md", &deltas),
        (
            "openspec/changes/loans/tasks.md",
            "- [ ] 1.1 Test limited renewals, fines and reminders\n",
        ),
    ]);
    let pack = project
        .run("context --intent apply --step 1.1")
        .json("context");
    let expected: Vec<_> = requirements[..3]
        .iter()
        .map(|title| format!("Requirement: {title}"))
        .collect();
    assert_eq!(texts(&pack["target"]["step"]["requirements"]), expected);
}

#[test]
fn a_private_contract_is_never_quoted() {
    let project = project("Implement POST /loans", &[("contracts/api.yaml", OPENAPI)]);
    project.write(".gitignore", "api.yaml\n").commit();
    step(&project, "--bundle").omits(&["barcode", "requestBody"]);
}
