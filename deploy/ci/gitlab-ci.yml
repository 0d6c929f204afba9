# Include from .gitlab-ci.yml. It suits GitLab's hosted runners. Set IMAGE, CANARY_URL and a masked
# CANARY_API_KEY as the project's variables. The API needs a public certificate.
egress:
  stage: test
  image: docker:cli
  services: [docker:dind]
  variables:
    DOCKER_TLS_CERTDIR: /certs
  before_script:
    - apk add --no-cache curl
  script:
    - name=canary-linux-$(uname -m)
    - curl -fsS --retry 5 -O "$CANARY_URL/download/$name" -O "$CANARY_URL/download/$name.sha256"
    - sha256sum -c "$name.sha256"
    - install "$name" canary
    - >-
      ./canary check --env ci --network-mode none --label "commit=$CI_COMMIT_SHA"
      --junit canary.xml -- docker run --rm -i --network none "$IMAGE" sh
  artifacts:
    when: always
    reports: {junit: canary.xml}
