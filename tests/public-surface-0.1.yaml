# What release 0.1.0 made public. Every later release must still have all of it, so never remove a name.
verifier: Decision Excuse Finding Report ResourceReport Verdict gate verify
verifier.plugin: ABSENT ANY CelEngine CelSyntaxError Command Coverage Declaration Document Domain Entry EvidenceError
  Finding Finished Function Gap InputError Item Lookup Manager NormalizationRule Observation Opaque Pair Pairing Path
  Place Problem Proposal Question Read ResourceId Schema Sealed Sealer Tools Translation Unknowable ValueSource Values
  Verdict Withheld digest find_files fits_kind format_path git_revision hookimpl parse read_all rooted_at run_program
  shipped_folders shown_value
verifier.testing: Change assert_not_hidden changes
verifier.testing.contract: DomainContract
verifier.verify(): environment project domain desired observed complete plan target kubeconfig context namespace
  selector max_age secret_key_file policies enable disable packs lock cel at wait explain
verifier.gate(): report environment project namespace selector revision desired_digest max_age policies lock trust
  replay cel at
hooks: verifier_domains verifier_cel_engines verifier_outputs verifier_policy_packs verifier_commands
domain members: declare read_dump observe pair policy_folders spellings functions needs_readiness settings declare_paths
  read_paths conceal check_target export_files as_served as_test propose least_access identity export reveal dependants
  one_way
verifier init: --project --domain --desired --context --kubeconfig --namespace -n --selector -l --helm --release
  --values --helmfile --helmfile-environment --kustomize --format
verifier observe: --project --domain --desired --context --kubeconfig --namespace -n --selector -l --policy --pack
  --enable --disable --cel --target --plan --secret-key-file --lock --output -o --export --role --format
verifier verify: --project --domain --desired --context --kubeconfig --namespace -n --selector -l --target --plan
  --observed --complete --max-age --secret-key-file --at --policy --pack --enable --disable --cel --lock --wait --format
  --output --bundle
verifier fleet: --project --tenant --label --jobs --timeout --at --from-ledger --every --scheduler --format
verifier explain: --project --domain --desired --context --kubeconfig --namespace -n --selector -l --target --plan
  --observed --complete --max-age --secret-key-file --at --policy --pack --enable --disable --cel --lock --format
verifier report: --project --format --output
verifier gate: --format --environment --project --namespace -n --selector -l --revision --desired-digest --max-age
  --policy --lock --trust --replay --cel --at
verifier attest: --key --output -o
verifier change plan: --output -o --intent --id --window --executor --requires --project --format
verifier change approve: --key --role --expires --yes --project --format
verifier change run: --project --format --wait
verifier change show: --project --format --environment
verifier change close: --project --format --reason
verifier change verify: --project --format --wait
verifier change accept: --project --format --reason
verifier change rollback: --output -o --intent --id --window --executor --requires --project --format --to
verifier drift list: --project --state --owner --code --resource --older-than --format
verifier drift decide: --reason --environment --project --owner --expires --transfer-to --output -o --format
verifier audit: --project --ledger --head --format
verifier config upgrade: --policy --pack --enable --disable --cel --old --new --overlay --decisions --decide --reason
  --binding --bind --secret-key-file --project --domain --lock --format
verifier config compare: --policy --pack --enable --disable --cel --project --domain --lock --format
verifier config preview: --policy --pack --enable --disable --cel --stored --update --project --format
verifier config self: --policy --pack --enable --disable --cel --project --domain --lock --format
verifier config show: --policy --pack --enable --disable --cel --layer --output -o --project --domain --lock --format
verifier policy suggest: --project --domain --desired --context --kubeconfig --namespace -n --selector -l --target
  --plan --observed --complete --max-age --secret-key-file --at --policy --pack --enable --disable --cel --lock
  --resource --path --fingerprint --reason --name --output -o --format
verifier policy test: --project --fail-under --domain --cel --format
verifier policy list: --policy --pack --enable --disable --cel --project --domain --lock --format --all
verifier policy show: --policy --pack --enable --disable --cel --project --domain --lock --format
verifier policy preview: --policy --pack --enable --disable --cel --base --before --project --domain --desired
  --observed --complete --namespace -n --selector -l --secret-key-file --at --fail-on --format
verifier policy lock: --policy --pack --enable --disable --cel --project --domain --lock --format --check
verifier policy lint: --project --domain --crds --cel --at --strict --format
verifier policy import: --output -o --domain --format
pytest: verify --verifier-env --verifier-project --verifier-wait verifier_environments verifier_project verifier_wait
  verifier_environment verifier_policy
variables: VERIFIER_ACTOR VERIFIER_SPOOL VERIFIER_KEY_PASSPHRASE VERIFIER_DEBUG KUBECONFIG NO_COLOR XDG_CACHE_HOME
  VERIFIER_RENDER VERIFIER_CONTEXT VERIFIER_KUBECONFIG VERIFIER_NAMESPACE VERIFIER_ENVIRONMENT VERIFIER_PLAN
formats: IgnorePolicy Predicate Normalization Gate Precedence Comparison PolicySet PolicyTest GateTest
  verifier.snapshot/v1 verifier.report/v1 verifier.bundle/v1 urn:drift-verifier:report:v1 urn:drift-verifier:bundle:v1
  urn:drift-verifier:approval:v1 verifier.plan/v1 verifier.render/v1 verifier.record/v1 verifier.spool/v1
  verifier.export/v1 verifier.approval/v1 verifier.audit/v1 verifier.change/v1 verifier.changes/v1
  verifier.comparison/v1 verifier.decision/v1 verifier.drift/v1 verifier.drift-decision/v1 verifier.exported/v1
  verifier.fleet/v1 verifier.import/v1 verifier.init/v1 verifier.lint/v1 verifier.locking/v1 verifier.observed/v1
  verifier.policies/v1 verifier.policy-test/v1 verifier.preview/v1 verifier.role/v1 verifier.self/v1
  verifier.suggestion/v1 verifier.update-preview/v1 verifier.upgrade/v1
