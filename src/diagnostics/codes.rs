//! Every code that a finding can have. `explain`, SARIF and `docs/codes.md` are made from this list.

/// Each entry is a doc comment for users, a variant, the code as it is printed, and a summary.
macro_rules! codes {
    ($($group:literal, $remark:literal {
        $($(#[doc = $line:literal])+ $variant:ident = $name:literal: $summary:literal,)+
    })+) => {
        /// A kind of problem.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($($variant,)+)+
        }

        impl Code {
            pub const ALL: &[Self] = &[$($(Self::$variant,)+)+];

            /// The headings of the manual's page, each with a remark and its codes.
            #[cfg(test)]
            pub const GROUPS: &[(&str, &str, &[Self])] = &[$(($group, $remark, &[$(Self::$variant),+]),)+];

            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)+)+ }
            }

            /// What is wrong, in a few words.
            pub fn summary(self) -> &'static str {
                match self { $($(Self::$variant => $summary,)+)+ }
            }

            /// Its severity, what it means and what to do, as Markdown.
            pub fn explanation(self) -> String {
                let lines: &[&str] = match self { $($(Self::$variant => &[$($line),+],)+)+ };
                lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n")
            }
        }
    };
}

impl Code {
    pub fn is_about_rules(self) -> bool {
        self.name().starts_with("rules-")
    }

    /// `None` for a team's own code.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}

codes! {
    "Files", "" {
        /// Error. The file is missing, is not a regular file, is over the size limit, or lies behind a link that leaves the
        /// root. Nothing else in it was checked. The run goes on with the other files.
        Unreadable = "unreadable": "A file cannot be read",
        /// Error. `--fix` could not replace the file, which is as it was. Check its folder's permissions and the free space. It
        /// is a warning for a file behind a link that leaves the root, which is fixed only when you name that link as a path,
        /// and for a file with hard links, which is never fixed.
        Unwritable = "unwritable": "A fix could not be written",
        /// Error. The file is `skill.md`, `Catalog.md` or another letter case. It works on macOS and Windows and is then not
        /// found on Linux. `--fix` renames it, unless a file of the right name is already there.
        FileName = "file-name": "A file's name is in the wrong letter case",
        /// Warning for a UTF-8 byte-order mark, which hides the opening `---` from some clients. Error for UTF-16, which
        /// clients cannot read; `--fix` rewrites both as plain UTF-8. Error for bytes that are not UTF-8, as from a legacy code
        /// page. Nothing rewrites such a file, since its encoding is unknown: save it as UTF-8 in your editor.
        /// In an instruction file or a skill's page, such bytes are a warning, and a mark is no fault.
        /// Warning for NUL bytes, which UTF-16 leaves when it is added to a UTF-8 file.
        Encoding = "encoding": "A file is not plain UTF-8",
        /// Error. The file must begin with a line of `---`, its keys, and another line of `---`. A command needs none, and among
        /// subagents a file without any is info.
        FrontmatterMissing = "frontmatter-missing": "A file does not start with frontmatter",
        /// Error. The frontmatter is not valid YAML, repeats a key, or is past a limit. The usual causes are `: `
        /// inside a bare value (`description: Use when: asked`) and two brackets (`argument-hint: [a] [b]`). `--fix` quotes the
        /// value when that makes the whole frontmatter valid.
        YamlSyntax = "yaml-syntax": "Frontmatter is not valid YAML",
        /// Error. A JSON, TOML or XML file, such as an eval file or a manifest, does not parse or repeats a key.
        Syntax = "syntax": "A JSON, TOML or XML file does not parse",
        /// Error. A value breaks the file's schema, or your own in `.skillrules/schemas/`. In a skill it is a warning when the
        /// client only cuts or ignores the value, and info when only the specification objects. `skillrules rules schema NAME`
        /// prints a built-in schema. Lengths count characters, not bytes. `--fix` quotes a number that is meant as text.
        Schema = "schema": "A value breaks its file's schema",
        /// Warning. The key is a near miss of a known one, such as `user_invocable` for `user-invocable`, and so does nothing.
        /// `--fix` renames it.
        KeyMisspelt = "key-misspelt": "A key is a near miss of a known one",
        /// Error. A fact of your rules is read from this key, and the value is not of the fact's type. No row that reads the
        /// fact can judge the file until one of the two is changed.
        FactType = "fact-type": "A value is not of the type that the rules declare",
        /// Warning. A `skillrules-allow` comment gives no reason, or names a finding that a policy locks. It accepts nothing.
        AllowanceInvalid = "allowance-invalid": "An allowance does not count",
        /// Warning. The block after a `skillrules-allow` comment has no finding of its code. Remove the comment.
        AllowanceUnused = "allowance-unused": "An allowance accepts nothing",
    }
    "Skills", "" {
        /// Warning. In a bare YAML value, a space and `#` start a comment: `Sorts bed #4 by name` is read as `Sorts bed`. The
        /// model never sees the rest. `--fix` quotes the value.
        YamlCommentCut = "yaml-comment-cut": "A comment cuts a value short",
        /// Warning. `argument-hint: [file]` is a YAML list of one item, and some clients drop a skill whose hint is not text.
        /// `--fix` quotes it.
        HintNotText = "hint-not-text": "An argument hint is a list, and not text",
        /// Warning, and an error for the clients `spec` and `claude-ai`. The specification wants `name` to be the name of the
        /// skill's folder. Where the two differ, clients disagree on which one invokes it. In a plugin it is info.
        NameFolder = "name-folder": "A skill's name is not its folder's",
        /// Warning. The specification allows lowercase letters of any script, but some clients accept only a to z.
        NamePortability = "name-portability": "A skill's name is not ASCII",
        /// Info, and an error for the clients `spec` and `claude-ai`, which reject the skill. The client does not read this key.
        /// Put your own data under `metadata`, or describe the key in `.skillrules/schemas/skill.schema.json`.
        KeyUnknown = "key-unknown": "The client does not read a key",
        /// Warning. The client will not come to this skill: it is in the wrong folder or too deep in the right one, its
        /// `SKILL.md` is a link that the client skips, or a skill of the same name shadows it. A loose `NAME.md`, a
        /// `SKILL.md.txt` and a broken link in a skills folder are reported too. `skillrules list` shows the whole picture, your
        /// personal skills included.
        SkillNotLoaded = "skill-not-loaded": "The client will not find a skill",
        /// Error. Two skills in one skills folder have the same name, so only one can be invoked. The same goes for two
        /// plugins in one marketplace, and for two subagents in one folder.
        DuplicateName = "duplicate-name": "Two things that a client tells apart by name have one name",
        /// Warning. Two skills in one skills folder share three quarters of the words of their descriptions, and no word of their
        /// names sets them apart. A model will pick between them by chance. Say in each when to use it and not the other.
        DescriptionOverlap = "description-overlap": "Two skills have nearly the same description",
        /// Warning. The descriptions in one skills folder are longer, together, than the client shows the model. Some skills
        /// will then not be chosen. Shorten the largest, or hide a skill with `disable-model-invocation: true`.
        ListingBudget = "listing-budget": "The descriptions are longer than the client shows",
        /// Warning. A file or folder is missing now, and was there in the commit that wrote its line. The message names the commit
        /// that removed it, and after a rename `--fix` writes the new path. With no history, it is a link that leads nowhere, a
        /// missing entry of a tree diagram that is mostly true, or a file that a skill names as its own and does not have. In a
        /// skill, placeholders, examples, files to be created and output templates do not count.
        ReferenceMissing = "reference-missing": "A file that is named does not exist",
        /// Warning. A command calls a package script, or a target of make, just or task, that was defined when its line was written
        /// and is not now. In an instruction file, `npm run X` or `make X` that no manifest defines needs no history.
        CommandMissing = "command-missing": "A command that is named does not exist",
        /// Warning. A code span names a class, function or constant that the code declared when its line was written, and that no
        /// file but a document has now.
        IdentifierMissing = "identifier-missing": "The code no longer has a name",
        /// A note. Some names are missing, and the clone is shallow, lacks old files or is no git work tree, so nothing is known of
        /// what became of them. `--no-history` leaves the question out.
        HistoryUnknown = "history-unknown": "Stale names cannot be proved without the history",
        /// Warning. The body names one of the skill's files in another letter case, so on Linux the agent will not find it.
        ReferenceCase = "reference-case": "A file is named in the wrong letter case",
        /// Warning. `Skill(skill: "x")` names no skill or command under the root. List one that is installed elsewhere in
        /// `settings.check.known_skills`.
        SkillMissing = "skill-missing": "A skill that is called does not exist",
        /// Warning. Claude Code replaces `$` and a number with an argument of the invocation, so a price of `$5` or a shell
        /// parameter in `awk '{print $1}'` can reach the model changed. Write `\$5`, as `--fix` does, and keep commands in
        /// `scripts/`. From `$10` on it is info, and from `$100` nothing, since it takes that many arguments.
        ArgumentPlaceholder = "argument-placeholder": "A dollar sign will be replaced with an argument",
        /// Warning. The body has more punctuation marks and line breaks than `settings.limits.marks`, so the rest of it was not
        /// searched for references. No client would load that much; move it into other files.
        BodyUnchecked = "body-unchecked": "A body is too large to check whole",
        /// Warning past an estimated 5,000 tokens, by `[choose.token_tier]`. The whole of `SKILL.md` is loaded on every use.
        /// `skillrules carve split` moves sections into files that are read on demand. A guarded skill answers to its guard
        /// instead. It is info from 500 lines on, by `[choose.size_tier]`.
        Size = "size": "A skill is large",
        /// Warning in `SKILL.md`, and info in a skill's other files. A link names a heading that its file does not have.
        HeadingMissing = "heading-missing": "A link names a heading that does not exist",
        /// Warning if it swallows a heading, and else info. A code fence is never closed, so the rest of the file is read as code.
        /// The usual cause is a fence inside
        /// another of the same length: give the outer one more backticks.
        FenceUnclosed = "fence-unclosed": "A code fence is never closed",
        /// Warning. A merge left both sides and its markers in the file, so the model gets two sets of instructions.
        ConflictMarkers = "conflict-markers": "A merge conflict was left in a file",
        /// Warning for Unicode tag characters and direction overrides, which let a model read what a reviewer cannot see. Info
        /// for other control characters. Emoji, joiners and zero-width spaces are not reported.
        HiddenCharacter = "hidden-character": "A file holds characters that cannot be seen",
        /// Warning when the path leads to a skill's own file, and else info. A path in one person's home folder exists on no
        /// other machine. Write `${CLAUDE_SKILL_DIR}`, a relative path or `~`.
        HomePath = "home-path": "A path lies in its author's home folder",
        /// Warning. Claude Code runs a load-time command wherever it stands, even in a fenced example. Move the example to a
        /// file under `references/`.
        CommandInExample = "command-in-example": "A command in an example will be run",
        /// Warning. A skill or a subagent calls a skill that is hidden from the model, so the call fails.
        SkillHidden = "skill-hidden": "A skill that is called is hidden from the model",
        /// Info. The description does not say when to use the skill, and a model chooses by the description alone.
        TriggerMissing = "trigger-missing": "A description does not say when to use the skill",
        /// Info. Nothing in the skill names this file or its folder, so no agent will read it.
        FileUnused = "file-unused": "Nothing names a file of a skill",
        /// Info. A scaffold's mark for its author is still in the skill.
        MarkLeft = "mark-left": "A scaffold is not filled in",
        /// Warning. The key is a real one elsewhere, and does nothing here: `tools` in a skill, `hooks` in a plugin's subagent,
        /// or `disable-model-invocation` for a client that has another switch.
        KeyIgnored = "key-ignored": "A key does nothing where it is",
        /// Warning. A project's skill has the name of one of the client's own commands, so one of the two cannot be reached.
        /// A plugin's skill has a prefix, and is safe.
        NameTaken = "name-taken": "A skill has the name of a built-in command",
        /// Warning. Two clients' folders hold a skill of this name, and their files differ; or two instruction files for one folder
        /// are nearly the same. Keep one, and link or import it. Copies that a tool generates for each client are left alone, and
        /// two substantial skills that share only a name are info.
        CopiesDiffer = "copies-differ": "Two copies of a skill or an instruction file have drifted apart",
    }
    "Plugins", "" {
        /// Error. A path in a manifest does not start with `./`, leaves the plugin, does not exist, or is a file where a folder
        /// is wanted or the reverse. It is a warning where the plugin still loads: an entry's missing `source`, a hook's missing
        /// script, or another client's manifest.
        PluginPath = "plugin-path": "A manifest names a path that cannot be used",
        /// Warning. A skill lies beside those that the marketplace lists one by one, and no entry lists it, so nobody gets it.
        SkillUnlisted = "skill-unlisted": "No plugin ships a skill",
        /// Warning. A marketplace entry and the plugin's manifest give different versions, or its manifests for several clients do.
        VersionDiffers = "version-differs": "A plugin has two versions",
        /// Warning. A project's hook or MCP server runs a script that does not exist. Or a plugin's hook names its script by a
        /// relative path, which the client looks for in the user's project.
        ScriptMissing = "script-missing": "A hook's or a server's script will not be found",
        /// Warning. An MCP server's entry has neither a command nor an address, so the client cannot start it.
        ServerUnusable = "server-unusable": "An MCP server cannot be started",
        /// Warning. A client's settings, hooks or MCP entries hold a key with a well-known prefix, in a file that git does not ignore.
        /// Whoever can read the repository has it. No output shows such a key.
        LiteralKey = "literal-key": "A service's key is written into a shared file",
        /// Info. A shell splits an unquoted `${CLAUDE_PLUGIN_ROOT}` at any space in the user's path. Put it in double quotes.
        HookUnquoted = "hook-unquoted": "A hook's path is not quoted",
    }
    "Instruction files", "" {
        /// Warning. None of a rule's globs matches a file of the repository, so the rule never applies. It is not reported in a
        /// collection of templates, where over half of ten or more rules match nothing, or for files that git ignores. A
        /// project's skill whose `paths` match nothing is reported too.
        GlobMatchesNothing = "glob-matches-nothing": "A rule's globs match no file",
        /// Warning. The client will not load the file as its author meant: it has the wrong extension or folder, another client's
        /// key, globs in a form that this client does not read, or a glob that cannot be parsed.
        InstructionsIgnored = "instructions-ignored": "The client will not load instructions as they were meant",
        /// Warning. A client in use would load this file but for something that hides it, and gets its text in no other way: by a
        /// copy, an import, or the hook. A `CLAUDE.md` hides the `AGENTS.md` beside it from Claude Code, and one at the root hides
        /// them all; `--fix` adds the import. Codex follows no import. Git may check a symlink out as text. Two substantial
        /// documents side by side are taken to be kept apart on purpose, and are info. The same code is for a client in use that
        /// finds no skill while another's folder has some. `settings.project.clients` says which clients are in use.
        NotReached = "not-reached": "Guidance does not reach a client in use",
        /// Warning. What a client loads before the first prompt, instruction files and the skills' descriptions together, is over
        /// `settings.check.start_tokens`. Every session pays for it. `skillrules audit` shows the largest parts.
        StartCost = "start-cost": "Every session starts with too much text",
        /// Warning, under `check --base`. A plugin's files have changed and its version has not. A client updates an installed
        /// plugin only when the version changes.
        VersionUnchanged = "version-unchanged": "A plugin has changed, and its version has not",
        /// Warning. Copilot's command line and Copilot in VS Code both read `.github/instructions`, and they apply this rule to
        /// different files. The command line always loads a rule with no `applyTo`, and VS Code never does. VS Code matches a glob
        /// from any folder and in any letter case, and the command line does not.
        ReadingsDiffer = "readings-differ": "Two clients apply one rule to different files",
        /// Warning. An import such as `@docs/style.md` leads nowhere, and the client passes over it in silence. Its path counts
        /// from the importing file.
        ImportMissing = "import-missing": "An import leads nowhere",
        /// Warning. The file has the marker of `skillrules export`, and was edited, moved or renamed, or its origin is gone. It
        /// counts as a person's file. Move the edit to the origin and export again, or take the marker out.
        CopyDetached = "copy-detached": "An exported copy no longer follows its origin",
        /// Warning. A client stops reading before the end of the file. Codex reads 32 KiB of all the `AGENTS.md` files on the way
        /// to a folder together, and Windsurf 12,000 characters of a rule.
        InstructionsTooLarge = "instructions-too-large": "A client will cut an instruction file",
    }
    "Catalogs", "" {
        /// Error. `depends-on` or `conflicts-with` names something that does not exist, or a dependency was removed. A catalog
        /// is named `GROUPER/NAME`, and a sub-pattern `GROUPER/NAME/PATTERN`.
        DependencyMissing = "dependency-missing": "A catalog names another that does not exist",
        /// Error. Following `depends-on` leads back to where it began. Catalogs in a cycle always load together, and
        /// sub-patterns in one never load.
        DependencyCycle = "dependency-cycle": "Catalogs depend on each other in a cycle",
        /// Error. A name in `sub_patterns` has no `NAME/pattern.md` beside the catalog.
        SubPatternMissing = "sub-pattern-missing": "A listed sub-pattern does not exist",
        /// Warning. The `pattern.md` is on disk, but its catalog's `sub_patterns` does not list it, so it is never selected.
        SubPatternUnlisted = "sub-pattern-unlisted": "No catalog lists a sub-pattern",
        /// Warning. The catalog's `type` is a slip from one that the rules test, so its type never selects it.
        TypeUnknown = "type-unknown": "No rule knows a catalog's type",
        /// Warning. Under the patterns folder, only `GROUPER/NAME/catalog.md` is looked for. A catalog at any other depth is
        /// never selected.
        CatalogMisplaced = "catalog-misplaced": "A catalog is at the wrong depth",
        /// Warning. Two of a catalog's `arch_questions` have the same `id`, and only the first is asked.
        QuestionDuplicate = "question-duplicate": "Two questions have one id",
        /// Warning. `go_with_reservations_pct` is above `go_nogo_threshold_pct`, so no score gets that verdict.
        ScoringOrder = "scoring-order": "A pattern's thresholds are in the wrong order",
        /// Warning. A threshold is a percentage, so `0.8` lets nearly any score pass. Write `80`.
        ThresholdFraction = "threshold-fraction": "A threshold is written as a fraction",
        /// Warning. No capability maps to the catalog, it is not shared, and no other catalog depends on it. Give it a `stack`.
        CatalogUnreachable = "catalog-unreachable": "Nothing can select a catalog",
        /// Warning. A name under `stack` or `requires` is another spelling of a [detected one](capabilities.md), so detection
        /// never selects the catalog.
        StackUnknown = "stack-unknown": "A capability is not spelt as it is detected",
        /// Warning. A pattern has `scoring_enabled: true` and no `max_positive_score`, so it adds nothing to a review.
        ScoreMissing = "score-missing": "A scored pattern has no points",
    }
    "Carved skills", "" {
        /// Error. The folder has a `sections/manifest.json`, but no guard, so a loss would go unnoticed.
        CarveUnregistered = "carve-unregistered": "A carved skill has no guard",
        /// Info. The root lies inside a project whose `.skillrules` folder is further up. Guards name folders from there, so
        /// carved skills are checked only from there.
        GuardsElsewhere = "guards-elsewhere": "The guards belong to a folder above the root",
        /// Error. A guard's `skill` is a folder with no `sections/manifest.json`.
        NotCarved = "not-carved": "A guard names a skill that is not carved",
        /// Warning. A skill has a `sections/` folder, but no manifest and no guard.
        ManifestMissing = "manifest-missing": "A folder of sections has no manifest",
        /// Error. The manifest needs `skill`, which is the folder's name, and a list of `sections`, each with its own `id` and
        /// `file`, a `title` and a `trigger`. `applies_when` and `required_for` are banned: the skeleton decides what is read.
        ManifestInvalid = "manifest-invalid": "A manifest of sections is malformed",
        /// Error. The guard, the manifest, a STOP or the index names a section that is not on disk.
        SectionMissing = "section-missing": "A section that is named is not on disk",
        /// Error. A Markdown file under `sections/`, at any depth, is not in the guard's `expectedSections` or in the manifest.
        SectionUnlisted = "section-unlisted": "A section is not in the guard or the manifest",
        /// Error. The section holds nothing but white space and comments.
        SectionEmpty = "section-empty": "A section is empty",
        /// Error. The skeleton never names the section, so no agent will read it.
        SectionUnnamed = "section-unnamed": "The skeleton never names a section",
        /// Warning. Only prose or the index leads to the section. An agent passes over those more easily than over a STOP.
        SectionNoStop = "section-no-stop": "No STOP leads to a section",
        /// Warning. The index's table has no row for the section.
        SectionNoIndexRow = "section-no-index-row": "The index has no row for a section",
        /// Error. The skill has a `SKILL.md.tmpl`, so each section needs its own `.tmpl`, and `AUTO-GENERATED` in its first 120
        /// characters.
        SectionNotGenerated = "section-not-generated": "A generated skill has a section that is not generated",
        /// Error. The skeleton has no block quote that starts `> **STOP.**` and names `sections/FILE`. One in a code fence or a
        /// comment does not count.
        StopMissing = "stop-missing": "The skeleton has no STOP",
        /// Error. The skeleton has no heading that starts `## Section index` with a table under it.
        IndexMissing = "index-missing": "The skeleton has no section index",
        /// Error. A phrase that the guard pins is gone. One that starts with `#` must be a real heading of that level, up to a word
        /// boundary, and a gate must be outside fences and comments. Only `mustContain` ignores letter case.
        AnchorMissing = "anchor-missing": "A pinned phrase is gone",
        /// Error. A `mustPrecedeStop` phrase is after the first STOP, the `gateAfterStop` is before the last, or a
        /// `mustMoveToSection` phrase is back in the skeleton.
        AnchorMisplaced = "anchor-misplaced": "A pinned phrase is in the wrong place",
        /// Error. `SKILL.md` has more bytes than `maxSkeletonBytes`.
        SkeletonTooLarge = "skeleton-too-large": "The skeleton is over its budget",
        /// Error. The skeleton and sections together have fewer bytes than `minUnionBytes`, so something may have been lost.
        UnionTooSmall = "union-too-small": "A carved skill has lost text",
        /// Error. The skeleton and sections together are more than `maxSizeRatio` times their size in the baseline.
        UnionGrew = "union-grew": "A carved skill has grown past its baseline",
        /// Warning. There is a baseline, but it has no size for this skill. Run `skillrules carve baseline`.
        BaselineMissing = "baseline-missing": "The baseline has no size for a skill",
        /// Warning, from `carve join`. A line of a STOP or of the index was edited after the split, and points at a section that
        /// is now gone; or a copied link definition differs from the original. It is printed so that you can put its words back
        /// where they belong.
        LineDropped = "line-dropped": "Joining dropped an edited line",
        /// Warning, from `carve split`. A moved section holds `$ARGUMENTS`, a `${CLAUDE_…}` variable or an inline command. The
        /// client fills those in when it loads `SKILL.md`, and not in a file that is read later. Put that line back in the
        /// skeleton.
        PlaceholderMoved = "placeholder-moved": "A moved section holds a placeholder",
        /// Warning, from `carve split`. A footnote's mark and its text are now in different files, so the mark leads nowhere.
        FootnoteParted = "footnote-parted": "A footnote is parted from its text",
        /// Error. `requiredReads` is empty without `allOnDemand`, or names a file that is not among `expectedSections`.
        RequiredReads = "required-reads": "A guard's required reads are wrong",
        /// Warning. The guard has no `scenario`, so there is no prompt to record a run with.
        ScenarioMissing = "scenario-missing": "A guard has no scenario",
        /// Error. `behavioral` is `external`, but `externalTest` is absent, or names a file that is missing or empty.
        ExternalTest = "external-test": "A guard's external test is missing",
    }
    "Rules, schemas and templates", "An error in this group that is found while the rules load stops every command, whatever its severity is set to." {
        /// Error. The rules file is not valid TOML.
        RulesSyntax = "rules-syntax": "A rules file is not valid TOML",
        /// Warning. A file in `.skillrules` has nearly the name `rules.toml`, and is not read. Rename it.
        RulesMisnamed = "rules-misnamed": "A rules file has the wrong name",
        /// Error. The file is written for a newer skillrules, or its `version` is not a version. Upgrade skillrules. Also an error for
        /// an older file that changes something newer, and info for one that has a section of settings under a newer built-in name.
        RulesVersion = "rules-version": "A rules file has the wrong version",
        /// Error. A fact, value, table, key or removed row does not exist; the help gives the nearest that does. It is a warning for a
        /// name that is legal but does nothing: a near miss of a built-in table, intent or finding code, or a setting or row that names
        /// something that does not exist.
        RulesUnknown = "rules-unknown": "The rules name something that does not exist",
        /// Error. A row, `then` or setting has the wrong form, a key that its table does not have, or no condition.
        RulesShape = "rules-shape": "A row or setting has the wrong form",
        /// Error. An `if` does not compile, or gives something other than true or false.
        RulesExpression = "rules-expression": "An `if` is not a condition",
        /// Error. An `if` is too long, or tables read each other in too long a chain. The help names the setting.
        RulesLimit = "rules-limit": "The rules are past a limit",
        /// Error. Tables read each other's answers in a circle.
        RulesCycle = "rules-cycle": "Tables read each other in a cycle",
        /// Error. Two rows of one layer of a `choose` table match the same input with different answers. Row order means
        /// nothing, so narrow one of them or give the winner a `priority`.
        RulesOverlap = "rules-overlap": "Two rows match one input with different answers",
        /// Error. An entry of `extends` names no folder of policy inside the git work tree, or the entries form a loop.
        RulesExtends = "rules-extends": "A policy cannot be extended",
        /// Error. A later layer changes what a locked table, row or setting gives. No command runs until the change is taken out,
        /// or the owner of the lock makes it in the policy.
        RulesLocked = "rules-locked": "A layer changes what is locked",
        /// Error. No row of a `choose` table matches some listed values. Warning when the gap is between numbers or in free text.
        /// Add a row, or an `otherwise`.
        RulesUnanswered = "rules-unanswered": "A table has no answer for some input",
        /// Warning. No input makes this row win: its condition contradicts itself, or higher rows take all that it matches.
        RulesUnreachable = "rules-unreachable": "A row can never win",
        /// Warning. Changing a row's condition moves it into your layer, where it beats a row of higher `priority` that used to
        /// come first. Give the row that should win a new priority in the same file.
        RulesOvertaken = "rules-overtaken": "A patched row now beats one of higher priority",
        /// Warning. The table has too many combinations of inputs to try within `settings.limits.analysis_steps`.
        RulesTooLarge = "rules-too-large": "A table is too large to analyse",
        /// Error. An entry under `[tests]` names an unknown fact or table, or expects nothing.
        RulesTest = "rules-test": "A test of the rules is malformed",
        /// Error. Your schema is not a valid JSON Schema, refers outside its own file, or is past a limit.
        SchemaInvalid = "schema-invalid": "A schema is not valid",
        /// Warning. A validator ignores this part of your schema: a misspelt keyword or `format`, a keyword of another draft or
        /// for another type, a `then` with no `if`, or in draft 7 a keyword beside `$ref`.
        SchemaKeyword = "schema-keyword": "A part of a schema asserts nothing",
        /// Warning. A file in `.skillrules/schemas/` has a name that no built-in schema and no client has.
        SchemaUnused = "schema-unused": "Nothing uses a schema",
        /// Error. The template does not compile, uses a field that its command does not give, or is past a limit.
        TemplateInvalid = "template-invalid": "A template cannot be rendered",
        /// Warning. A file in `.skillrules/templates/` replaces no built-in template, and no rule or template names it.
        TemplateUnused = "template-unused": "Nothing uses a template",
        /// Error. An archetype or a row of `scaffold_files` has no template, so `new` would fail on it. The message names the file.
        TemplateMissing = "template-missing": "A scaffold has no template",
    }
    "Notes of other commands", "These go to standard error, and their severities are fixed." {
        /// Info, from `select`. No instruction file governs the paths, and there are no catalogs.
        NoGuidance = "no-guidance": "There is no guidance",
        /// Info, from `select`. A request for catalogs found none in the patterns folder.
        NoCatalogs = "no-catalogs": "There are no catalogs",
        /// Info, from `select`. A `catalog.md` does not say `artifact: catalog`, and was passed over.
        NotACatalog = "not-a-catalog": "A file is no catalog",
        /// Info, from `select`. No catalog matched, or the request has no paths. `--explain` says why.
        NothingMatched = "nothing-matched": "Nothing matched the request",
        /// Warning, from `select`. No rule and no catalog names the capability, so it selects nothing.
        CapabilityUnknown = "capability-unknown": "Nothing knows a capability",
        /// Warning, from `select`. `--grouper` names a grouper that no catalog has.
        GrouperUnknown = "grouper-unknown": "No catalog has a grouper",
        /// Info, from `select`. Something that the sub-pattern depends on is not in the pack.
        SubPatternSkipped = "sub-pattern-skipped": "A sub-pattern lacks a dependency",
        /// Warning, from `select`. The overlay names a file that is missing or malformed.
        OverlayGap = "overlay-gap": "An overlay's file was not added",
        /// Warning, from `select --interview`. The essential questions are asked in their place.
        NoQuestions = "no-questions": "The catalogs raise no questions",
        /// Error, from `select --strict`. The pack holds catalogs whose conflict has the severity `error`.
        Conflict = "conflict": "Selected catalogs conflict",
        /// Warning. The files that must be read are never dropped, and they alone pass `--budget`.
        OverBudget = "over-budget": "A bundle is over its budget",
        /// Warning, from `context`. The feature's name is one slip from a name that the rules test.
        FeatureUnknown = "feature-unknown": "No rule knows a feature",
        /// Info, from `context` and `gate work`. The nearest layout that has the feature answers, and `--layout` chooses another.
        LayoutsSeveral = "layouts-several": "The project has several layouts",
        /// Warning, from `export`. A client has no way to say exactly when the original applies. The message says whether it
        /// gets a copy that applies more widely, or none. The hook has no such limits.
        ExportInexact = "export-inexact": "A target cannot express a rule",
        /// Warning, from `export`. One client reads another's folder, so a copy that the other needs reaches it beside the original.
        ExportTwice = "export-twice": "A client gets a rule twice",
        /// Info. The file lies under `.git` or a skipped folder, has a private name, or is untracked and ignored by git. Its
        /// text is not given to a model or copied. Commit the file to share it.
        PrivateFile = "private-file": "A private file was left out",
        /// Warning, from `export` and `init`. Git ignores a file that was written, so nobody else will get it.
        WrittenIgnored = "written-ignored": "Git ignores a file that was written",
        /// Warning, from `select`. The path does not exist and a near one does. The answer is for the path as it was given.
        PathNear = "path-near": "A path is one slip from an existing one",
        /// Warning, from `export`. A copy stays as it is while its origin is broken, excluded or not checked out.
        CopyKept = "copy-kept": "A copy's origin cannot be read",
        /// Warning, from `route`. No `SKILL.md` is in the folders that were searched.
        NoSkills = "no-skills": "There are no skills",
        /// Warning, from `task`. A write was cut short. Each line holds the whole state, so the others suffice.
        JournalTorn = "journal-torn": "A line of a journal is torn",
        /// Info, from `classify --doc`. These words of the document answered a question.
        Evidence = "evidence": "A document gave an answer",
        /// Info, from `new`. A row of `[collect.diagnostics]` matched the answers.
        Diagnostic = "diagnostic": "A choice deserves a second look",
        /// Error, from `rules eval`. The table cannot answer until that fact is given with `--fact`.
        Needs = "needs": "A table needs a fact",
        /// Warning, from `init`. The nearest `.skillrules` folder counts, so the new one hides the one further up.
        RulesHidden = "rules-hidden": "New rules hide those above",
    }
}
