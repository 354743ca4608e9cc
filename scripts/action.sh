#!/usr/bin/env bash
# The script of the GitHub Action in action.yml. It exits with the gate's code.
set -euo pipefail

folder=$(mktemp -d "$RUNNER_TEMP/verifier.XXXXXX")
keys=$(mktemp -d "$RUNNER_TEMP/keys.XXXXXX")
trap 'rm -rf "$keys"' EXIT
echo "folder=$folder" >> "$GITHUB_OUTPUT"

# The keys leave the environment, so that no program that renders the desired state inherits them.
if [[ -n $INPUT_ATTESTER_KEY ]]; then printf '%s\n' "$INPUT_ATTESTER_KEY" > "$keys/attester"; fi
if [[ -n $INPUT_GATEKEEPER_KEY ]]; then printf '%s\n' "$INPUT_GATEKEEPER_KEY" > "$keys/gatekeeper"; fi
unset INPUT_ATTESTER_KEY INPUT_GATEKEEPER_KEY

# The runner does not enforce `required`, and a leading dash would be read as a flag.
if [[ -z $INPUT_ENVIRONMENT || $INPUT_ENVIRONMENT == -* ]]; then
  echo "The input 'environment' must name an environment of verifier.yaml." >&2
  echo "decision=refuse" >> "$GITHUB_OUTPUT"
  exit 2
fi

if ! command -v verifier > /dev/null; then
  python3 -m venv "$RUNNER_TEMP/verifier-venv"
  "$RUNNER_TEMP/verifier-venv/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
  PATH=$RUNNER_TEMP/verifier-venv/bin:$PATH
fi

verify=("$INPUT_ENVIRONMENT" --bundle "$folder/evidence.json" --output "json=$folder/report.json")
verify+=(--output "markdown=$folder/report.md")
gate=("$folder/evidence.json" "--environment=$INPUT_ENVIRONMENT" --replay --output "$folder/decision.json")
if [[ -n $INPUT_PROJECT ]]; then
  verify+=("--project=$INPUT_PROJECT")
  gate+=("--project=$INPUT_PROJECT")
fi
if [[ -n $INPUT_WAIT ]]; then verify+=("--wait=$INPUT_WAIT"); fi
if [[ -n $INPUT_REVISION ]]; then gate+=("--revision=$INPUT_REVISION"); fi
if [[ -n $INPUT_STABLE_FOR ]]; then gate+=("--stable-for=$INPUT_STABLE_FOR"); fi
if [[ -f $keys/gatekeeper ]]; then gate+=(--key "$keys/gatekeeper"); fi
while IFS= read -r image; do
  if [[ $image == *[![:space:]]* ]]; then gate+=("--image=$image"); fi
done <<< "$INPUT_IMAGES"

# The gate has the last word, and refuses if there is no evidence.
verifier verify "${verify[@]}" || true
if [[ -f $folder/report.md ]]; then cat "$folder/report.md" >> "$GITHUB_STEP_SUMMARY"; fi
if [[ -f $keys/attester ]] && ! verifier attest "$folder/evidence.json" --key "$keys/attester" -o "$folder/evidence.json"; then
  echo "decision=refuse" >> "$GITHUB_OUTPUT"
  exit 2
fi

code=0
verifier gate "${gate[@]}" || code=$?
case $code in
  0) decision=allow ;;
  1) decision=deny ;;
  4) decision="wait" ;;
  *) decision=refuse ;;
esac
echo "decision=$decision" >> "$GITHUB_OUTPUT"
printf '\nThe gate decided: **%s**\n' "$decision" >> "$GITHUB_STEP_SUMMARY"
exit "$code"
