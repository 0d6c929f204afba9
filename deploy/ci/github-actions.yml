# Copy to .github/workflows/. Set the variables CANARY_URL and SANDBOX_IMAGE, and the secret
# CANARY_API_KEY. The API needs a public certificate. For arm64, run it on ubuntu-24.04-arm.
name: egress
on:
  push:
  schedule:
    - cron: "17 * * * *"
permissions: {}
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      CANARY_URL: ${{ vars.CANARY_URL }}
      IMAGE: ${{ vars.SANDBOX_IMAGE }}
    steps:
      - name: Fetch the client
        run: |
          name=canary-linux-$(uname -m)
          curl -fsS --retry 5 -O "$CANARY_URL/download/$name" -O "$CANARY_URL/download/$name.sha256"
          sha256sum -c "$name.sha256"
          install "$name" canary
      - name: Check the sandbox
        env:
          CANARY_API_KEY: ${{ secrets.CANARY_API_KEY }}
        run: >-
          ./canary check --env ci --network-mode none --label "commit=$GITHUB_SHA"
          --junit canary.xml --summary "$GITHUB_STEP_SUMMARY"
          -- docker run --rm -i --network none "$IMAGE" sh
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: canary, path: canary.xml}
