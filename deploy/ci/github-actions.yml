# Copy to .github/workflows/. The runner needs the egress-canary package and Docker.
name: egress
on:
  push:
  schedule:
    - cron: "17 * * * *"
permissions: {}
jobs:
  check:
    runs-on: self-hosted
    env:
      CANARY_URL: ${{ vars.CANARY_URL }}
      IMAGE: ${{ vars.SANDBOX_IMAGE }}
    steps:
      - name: Check the sandbox
        env:
          CANARY_API_KEY: ${{ secrets.CANARY_API_KEY }}
        run: >-
          canary check --env ci --network-mode none --label "commit=$GITHUB_SHA"
          --junit canary.xml --summary "$GITHUB_STEP_SUMMARY"
          -- docker run --rm -i --network none "$IMAGE" sh
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: canary, path: canary.xml}
