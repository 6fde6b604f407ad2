name: Set up kustochart
description: Downloads one version of kustochart, checks its sum, and puts it on PATH
branding:
  icon: package
  color: blue

inputs:
  version:
    description: The version to install. By default it is that of this Action.
    required: false
  repository:
    description: Where it is released, as OWNER/NAME on github.com or as a URL. By default it is this Action's repository.
    required: false
  sha256:
    description: The sum of the archive for the runner's platform. By default it is the one in the release's SHA256SUMS.
    required: false

outputs:
  path:
    description: The path of the binary.
    value: ${{ steps.install.outputs.path }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        REPOSITORY: ${{ inputs.repository || github.action_repository }}
        SHA256: ${{ inputs.sha256 }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/kustochart.XXXXXX")
        sh "$GITHUB_ACTION_PATH/install.sh" ${VERSION:+--version "$VERSION"} \
          --repository "$REPOSITORY" --sha256 "$SHA256" --to "$folder/"
        echo "$folder" >>"$GITHUB_PATH"
        echo "path=$folder/kustochart" >>"$GITHUB_OUTPUT"
