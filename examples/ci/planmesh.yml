# Turns an issue into a branch when it gets the label "planmesh". Copy it to .github/workflows/.
# It needs the secret OPENAI_API_KEY, and the variables PLANMESH_MODEL and PLANMESH_PACKAGE: the URL of a packed Planmesh.
name: Planmesh

on:
  issues:
    types: [labeled]

permissions: {}

jobs:
  change:
    if: github.event.label.name == 'planmesh'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    concurrency: planmesh-${{ github.event.issue.number }}
    permissions:
      contents: write
    env:
      BRANCH: planmesh/issue-${{ github.event.issue.number }}-${{ github.run_number }}-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v5
        with:
          # The latest subjects set the commit's style.
          fetch-depth: 20
          persist-credentials: false

      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false

      - name: Install Planmesh
        env:
          PACKAGE: ${{ vars.PLANMESH_PACKAGE }}
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends nats-server redis-server bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          npm install --global "$PACKAGE"

      # The issue goes from the event's file to another file. No expression or shell variable ever holds its text.
      - name: Make the change
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          PLANMESH_MODEL: ${{ vars.PLANMESH_MODEL }}
        run: |
          node -p 'const { issue } = JSON.parse(fs.readFileSync(0)); [issue.title, issue.body].join("\n\n")' \
            < "$GITHUB_EVENT_PATH" > "$RUNNER_TEMP/request.md"
          # What Planmesh prints quotes the issue, and must not be taken for commands to the runner.
          pause="$(node -p 'crypto.randomUUID()')"
          echo "::stop-commands::$pause"
          status=0
          planmesh change --file "$RUNNER_TEMP/request.md" --branch "$BRANCH" --yes --max-tokens 500000 2>&1 || status=$?
          echo "::$pause::"
          if [ "$status" = 5 ]; then
            echo "::warning::Part of the request is unmet, or could not be checked. The log says which."
          else
            exit "$status"
          fi

      - name: Push the branch
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git push origin "refs/heads/$BRANCH"
