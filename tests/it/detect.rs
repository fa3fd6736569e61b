//! Detection from manifests, and the catalogs that it selects.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, texts};

#[track_caller]
fn detected(project: &Sandbox, paths: &str) -> String {
    texts(
        &project
            .run(&format!("select --detect {paths}"))
            .exits(0)
            .json("pack")["capabilities"],
    )
    .join(" ")
}

#[test]
fn each_kind_of_manifest_gives_its_direct_dependencies_alone() {
    for (path, text, expected) in [
        (
            "package.json",
            r#"{"dependencies": {"vue": "3"}, "overrides": {"pg": "8"}}"#,
            "node vue",
        ),
        (
            "pyproject.toml",
            "[project]\ndependencies = ['Django>=5']\n[tool.x]\nflask = 1",
            "django python",
        ),
        (
            "requirements.txt",
            "boto3==1\n    # via\n    #   a-b\n    #   c\ndjango==5\n    # via\n    #   -r base.in\n    #   c\nflask==3\n    # via c\n",
            "django python",
        ),
        (
            "setup.py",
            "setup(name='flask',\n install_requires=[\n 'django[x]>=5',\n ],\n keywords=['redis'])\n",
            "django python",
        ),
        (
            "go.mod",
            "require github.com/nats-io/nats.go v1.0.0\nrequire (\n\tgithub.com/aws/aws-sdk-go v1.0.0 // indirect\n)\n",
            "go nats",
        ),
        (
            "Cargo.toml",
            "[dependencies]\nsqlx = { features = ['mysql'] }\n[workspace.dependencies]\nredis = '1'",
            "database mysql rust",
        ),
        (
            "pom.xml",
            "<project><dependencies><dependency><groupId>io.quarkus</groupId></dependency>\n<!-- <dependency><groupId>redis</groupId></dependency> --></dependencies></project>",
            "java quarkus",
        ),
        (
            "build.gradle",
            "dependencies {\n api 'io.nats:jnats:2'\n // api 'redis.clients:jedis:5'\n}",
            "java nats",
        ),
        (
            "A.csproj",
            r#"<Project><ItemGroup><PackageReference Include="Confluent.Kafka"/></ItemGroup></Project>"#,
            "csharp dotnet kafka",
        ),
        ("Gemfile", "gem 'rails'\n# gem 'redis'\n", "rails ruby"),
        (
            "composer.json",
            r#"{"require": {"laravel/framework": "11"}, "suggest": {"predis/predis": ""}}"#,
            "laravel php",
        ),
        (
            "pubspec.yaml",
            "dependencies:\n  flutter:\n    sdk: flutter\n",
            "dart flutter",
        ),
        (
            "compose.yml",
            "services:\n  redis:\n    image: ghcr.io/x/rabbitmq:4\n",
            "containers infra rabbitmq",
        ),
    ] {
        assert_eq!(
            detected(&Sandbox::with_files(&[(path, text)]), ""),
            expected,
            "{path}"
        );
        let saved_on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(
            detected(&Sandbox::with_files(&[(path, &saved_on_windows)]), ""),
            expected,
            "{path}"
        );
    }
}

#[test]
fn a_gradle_module_has_what_it_takes_from_the_version_catalog() {
    let catalog = "[libraries]\nbus-client = { module = 'io.nats:jnats' }\nstore = 'redis.clients:jedis:5'\n[bundles]\nall = ['store']";
    let project = Sandbox::with_files(&[
        ("gradle/libs.versions.toml", catalog),
        (
            "a/build.gradle.kts",
            "dependencies { api(libs.bus.client) }",
        ),
        (
            "b/build.gradle.kts",
            "dependencies { api(libs.bundles.all) }",
        ),
        ("b/B.kt", ""),
    ]);
    assert_eq!(detected(&project, "a/A.java"), "java nats");
    assert_eq!(detected(&project, "b"), "cache kotlin redis");
}

#[test]
fn a_path_has_its_package_and_its_workspace_and_never_a_sibling() {
    let project = Sandbox::with_files(&[
        (
            "package.json",
            r#"{"workspaces": ["web"], "devDependencies": {"typescript": "5"}}"#,
        ),
        ("web/package.json", r#"{"dependencies": {"react": "19"}}"#),
        ("api/pyproject.toml", "[project]\ndependencies = ['django']"),
    ]);
    assert_eq!(detected(&project, "web/src/a.js"), "node react typescript");
    assert_eq!(detected(&project, "api/a.py"), "django python");
    assert_eq!(detected(&project, "README.md"), "node typescript");
}

#[test]
fn generated_vendored_and_ignored_files_show_nothing() {
    let project = Sandbox::with_files(&[
        ("pubspec.yaml", "dependencies:\n  flutter: any\n"),
        ("android/build.gradle", ""),
        ("vendor/x/go.mod", ""),
        ("out/package.json", "{}"),
        (".gitignore", "out\n"),
    ]);
    assert_eq!(detected(&project, ""), "dart flutter");
}

#[test]
fn a_broken_manifest_is_named_with_its_line_and_the_rest_count() {
    let project = Sandbox::with_files(&[
        ("package.json", "{\n\"dependencies\": {,}\n}"),
        ("pom.xml", "<project>\n<a>\n</b>\n</project>"),
        ("Gemfile", "gem 'rails'"),
    ]);
    project
        .run("select --detect")
        .exits(0)
        .warns(&["package.json:2", "pom.xml:3"]);
    assert_eq!(detected(&project, ""), "java node rails ruby");
}

#[test]
fn a_team_adds_a_kind_of_manifest_in_its_rules() {
    let project = Sandbox::with_files(&[("deps.lst", "use nats\n")]);
    project.rules("[settings.manifests.own]\nfiles = ['deps.lst']\npattern = 'use (\\w+)'");
    assert_eq!(detected(&project, ""), "nats");
}

#[test]
fn catalogs_are_scoped_by_stack_by_path_and_by_what_they_require() {
    let project =
        Sandbox::with_files(&[("app/package.json", r#"{"dependencies": {"mysql2": "3"}}"#)]);
    for (name, keys) in [
        ("any", "type: database"),
        ("mongo", "type: database\nstack: [mongodb]"),
        ("own", "type: database\nstack: [mongodb, in-house]"),
        ("paths", "paths: '**/*.{sql,ddl}'"),
        ("requires", "type: database\nrequires: [mysql, redis]"),
    ] {
        let text = format!(
            "---\nartifact: catalog\nmandatory: required\nload_phase: [plan]\n{keys}\n---\n"
        );
        project.write(&format!("src/patterns/db/{name}/catalog.md"), text);
    }
    project.git("init --quiet");
    let names = |arguments: &str| {
        let paths = project.required(arguments);
        Vec::from_iter(paths.iter().map(|path| path.rsplit('/').nth(1).unwrap())).join(" ")
    };
    assert_eq!(names("app/a.js"), "any own");
    assert_eq!(names("-C app a.sql"), "any own paths");
    assert_eq!(
        names("app/a.js --detect --capabilities redis"),
        "any own requires"
    );
    assert_eq!(
        names("--phase plan --capabilities database"),
        "any mongo own paths"
    );
}
