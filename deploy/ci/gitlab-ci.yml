# Include from .gitlab-ci.yml. The runner needs the egress-canary package and Docker. Set IMAGE,
# CANARY_URL and a masked CANARY_API_KEY as the project's variables.
egress:
  stage: test
  script:
    - >-
      canary check --env ci --network-mode none --label "commit=$CI_COMMIT_SHA"
      --junit canary.xml -- docker run --rm -i --network none "$IMAGE" sh
  artifacts:
    when: always
    reports: {junit: canary.xml}
