<%- set tools %>
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          fetch-depth: 0 # a version may come from the tags
          persist-credentials: false
      - uses: azure/setup-helm@9bc31f4ebc9c6b171d7bfbaa5d006ae7abdb4310 # v5.0.1
        with:
          version: <@ helm_version @>
  <%- if action %>
      - uses: <@ action @>@v<@ version @>
  <%- else %>
      - name: Install kustochart
        run: |
    <%- if not download_url %>
          if [ -z "$KUSTOCHART_REPOSITORY" ]; then
            echo "::error::Set the repository variable KUSTOCHART_REPOSITORY to where kustochart is released, as OWNER/NAME or a URL. Pull requests from forks get no variables; for them, write it into this workflow."
            exit 1
          fi
    <%- endif %>
          url=${KUSTOCHART_REPOSITORY%/}
          [[ $url == *://* ]] || url=https://github.com/$url
          curl -fsSL --retry 3 -o "$RUNNER_TEMP/install.sh" "$url/releases/download/v$KUSTOCHART_VERSION/install.sh"
          sh "$RUNNER_TEMP/install.sh" --repository "$url" --version "$KUSTOCHART_VERSION" --to "$RUNNER_TEMP/kustochart/"
          echo "$RUNNER_TEMP/kustochart" >>"$GITHUB_PATH"
  <%- endif %>
  <%- for login in logins %>
      - name: Log in to <@ login.host @>
        run: |
    <%- if login.secrets %>
          if [ -z "$PASSWORD" ]; then
            echo "::warning::Not logged in to <@ login.host @>, since this job lacks the secrets <@ login.secrets @>_USERNAME and <@ login.secrets @>_PASSWORD."
            exit 0
          fi
    <%- endif %>
          printenv PASSWORD | helm registry login <@ login.host | shell @> --username "$USERNAME" --password-stdin<% if login.plain_http %> --plain-http<% endif %>
        env:
    <%- if login.secrets %>
          USERNAME: ${{ secrets.<@ login.secrets @>_USERNAME }}
          PASSWORD: ${{ secrets.<@ login.secrets @>_PASSWORD }}
    <%- else %>
          USERNAME: ${{ github.actor }}
          PASSWORD: ${{ secrets.GITHUB_TOKEN }}
    <%- endif %>
  <%- endfor %>
<%- endset -%>

<%- set release_env %>
  <%- if release_secrets %>
        env:
    <%- for name in release_secrets %>
          <@ name @>: ${{ secrets.<@ name @> }}
    <%- endfor %>
  <%- endif %>
<%- endset -%>

name: Helm chart

on:
  pull_request:
  push:
    <@ trigger @>

permissions:
  contents: read
<%- if not action %>

env:
  KUSTOCHART_VERSION: <@ version @>
  KUSTOCHART_REPOSITORY: <% if download_url %><@ download_url @><% else %>${{ vars.KUSTOCHART_REPOSITORY }}<% endif %>
<%- endif %>

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    concurrency: # so that an older run does not write its review over a newer one
      group: helm-chart-review-${{ github.ref }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: write # for the comment; from a fork, the token can only read all the same
<%- if uses_packages %>
      packages: read
<%- endif %>
<%- if uses_contents %>
    env:
      GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }} # to read the last release, for the dry run and version = "auto"
<%- endif %>
    steps:<@ tools @>
      - name: Show what this pull request changes
        run: |
          base=$(git merge-base HEAD "origin/$BASE")
          mkdir -p "$RUNNER_TEMP/chart-review"
          {
<%- for chart in charts %>
            printf '\n## %s\n\n' <@ chart | shell @>
            kustochart diff "$base" --markdown --html "$RUNNER_TEMP/chart-review/"<@ (chart ~ ".html") | shell @><@ flags @><% if charts | length > 1 %> --chart <@ chart | shell @><% endif %> ||
              echo "Not compared. For a new chart that is as it should be; else see the log."
<%- endfor %>
          } >"$RUNNER_TEMP/review.md"
          cat "$RUNNER_TEMP/review.md" >>"$GITHUB_STEP_SUMMARY"
        env:
          BASE: ${{ github.event.pull_request.base.ref }}
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: chart-review
          path: ${{ runner.temp }}/chart-review
          if-no-files-found: ignore
          overwrite: true
      - name: Keep the review in one comment
        run: |
          if [ "$HEAD_REPOSITORY" != "$GITHUB_REPOSITORY" ]; then
            echo "::notice::A pull request from a fork gets no comment. The review is in this run's summary."
            exit 0
          fi
          refused() {
            echo "::warning::GitHub has not taken the comment. The review is in this run's summary."
            exit 0
          }
          api() {
            curl -fsS --max-time 60 -H "Authorization: Bearer $TOKEN" -H "Content-Type: application/json" \
              -X "$1" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues/$2" "${@:3}"
          }
          cd "$RUNNER_TEMP"
          export MARK='<!-- kustochart review -->'
          for page in $(seq 100); do
            api GET "$NUMBER/comments?per_page=100&page=$page" -o comments.json || refused
            id=$(jq 'first(.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id)' comments.json)
            if [ -n "$id" ] || [ "$(jq length comments.json)" -lt 100 ]; then break; fi
          done
          export LINK="[This run]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID) has each chart as a page, in the artifact chart-review."
          jq -Rs '{body: (env.MARK + "\n" + . + "\n" + env.LINK)}' review.md >comment.json
          if [ -n "$id" ]; then
            api PATCH "comments/$id" --data-binary @comment.json -o /dev/null || refused
          elif grep -qvE '^(## .*|No changes\.)?$' review.md; then
            api POST "$NUMBER/comments" --data-binary @comment.json -o /dev/null || refused
          fi
        env:
          TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
<%- if is_checked %>
      - name: Check that the committed chart is up to date
        run: <@ ("kustochart check" ~ flags) | yaml @>
<%- endif %>
      - name: Prove that the chart renders back to the manifests
        run: <@ ("kustochart verify" ~ flags) | yaml @>
      - name: Rehearse an install, upgrade, rollback and uninstall
        run: |
          : "${KUBEBUILDER_ASSETS:=$(go run sigs.k8s.io/controller-runtime/tools/setup-envtest@release-0.22 use -p path)}"
          export KUBEBUILDER_ASSETS
          kustochart rehearse<@ flags @>
      - name: Check that this could be released
        run: <@ ("kustochart release --dry-run --pull-request" ~ flags) | yaml @>

  release:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
<%- if has_auto_version and not has_fixed_version %>
    # Two pushes could otherwise take the same version. If a third makes GitHub drop the one that
    # waits, it releases the changes of both.
    concurrency: helm-chart-${{ github.ref }}
<%- endif %>
    permissions:
      contents: <% if uses_contents %>write<% else %>read<% endif %>
<%- if uses_packages %>
      packages: write
<%- endif %>
<%- if signs_keyless %>
      id-token: write # the identity that cosign signs with
<%- endif %>
    steps:<@ tools @>
<%- if uses_cosign %>
      - uses: sigstore/cosign-installer@6f9f17788090df1f26f669e9d70d6ae9567deba6 # v4.1.2
<%- endif %>
<%- if uses_gpg %>
      - name: Import the signing key
        run: |
          if [ -z "$GPG_PRIVATE_KEY" ]; then
            echo "::error::Put what 'gpg --armor --export-secret-keys' prints into the secret GPG_PRIVATE_KEY."
            exit 1
          fi
          printenv GPG_PRIVATE_KEY | gpg --batch --import
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
<%- endif %>
<%- if needs_branch %>
      # A tag's checkout is on no branch. The release fails unless the tagged commit is on this one.
      - name: Choose the branch that the chart is committed to
        run: git switch --force-create "$BRANCH"
        env:
          BRANCH: ${{ github.event.repository.default_branch }}
<%- endif %>
<%- if waits_for_images %>
      - name: Wait up to 30 minutes for the images of this tag
        run: |
          for _ in $(seq 60); do
            said=$(kustochart release --dry-run<@ flags @> 2>&1) || true
            [[ $said == *"the registry has no such image"* ]] || break
            sleep 30
          done<@ release_env @>
<%- endif %>
      - name: Release
        run: <@ ("kustochart release" ~ flags) | yaml @><@ release_env @>
<%- if uses_directory %>
      # The folder of [publish.directory] is lost when the job ends. Add steps that download its
      # index.yaml before the release, and upload the folder after it.
<%- endif %>
