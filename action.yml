name: verifier gate
description: Verify an environment, sign the evidence, and fail unless the gate allows the release.
inputs:
  environment:
    description: The environment of verifier.yaml to verify.
    required: true
  project:
    description: The project file, if it is not verifier.yaml in the workspace.
  wait:
    description: How long to wait for the environment to converge, such as 5m.
  revision:
    description: The commit that the desired state must be at.
  images:
    description: The images that must run, as NAME@DIGEST, one a line.
  stable-for:
    description: How long the ledger must show the environment converged, such as 30m.
  attester-key:
    description: The text of a private key that signs the evidence.
  gatekeeper-key:
    description: The text of a private key that signs the decision.
outputs:
  decision:
    description: allow, deny, refuse or wait.
    value: ${{ steps.gate.outputs.decision }}
  folder:
    description: The folder that holds evidence.json, report.json and decision.json.
    value: ${{ steps.gate.outputs.folder }}
runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      # Inputs reach the script only as variables, so that none can be read as a command.
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        INPUT_ENVIRONMENT: ${{ inputs.environment }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_WAIT: ${{ inputs.wait }}
        INPUT_REVISION: ${{ inputs.revision }}
        INPUT_IMAGES: ${{ inputs.images }}
        INPUT_STABLE_FOR: ${{ inputs.stable-for }}
        INPUT_ATTESTER_KEY: ${{ inputs.attester-key }}
        INPUT_GATEKEEPER_KEY: ${{ inputs.gatekeeper-key }}
