# An agent that starts only after its sandbox has passed a check. Build egress-canary-launcher as
# deploy/docker/Dockerfile says. In .env, set AGENT_IMAGE, CANARY_URL and CANARY_API_KEY, and
# CANARY_CA_FILE if the API's certificate is private. Then:
#   docker compose up -d
#   docker compose logs check
# Each `up`, `start`, `run` and `restart` checks again. But while the sandbox runs, `restart agent`,
# --no-deps and `docker start` start the agent with no new check.

# Put here all that the agent is given, so that the probe is given the same. Do not mount this
# folder, or name .env as an env_file, since it holds the key. The image needs `sleep`, and a /work
# that its user can write.
x-agent: &agent
  image: ${AGENT_IMAGE:?}
  user: "1000:1000"
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    HOME: /tmp
  volumes:
    - work:/work

services:
  # It holds the network and runs nothing, so the probe has the sandbox to itself. Name any proxy or
  # other neighbour in a depends_on here, or it may start too late to be tried.
  sandbox:
    <<: *agent
    container_name: &sandbox ${COMPOSE_PROJECT_NAME}-sandbox
    entrypoint: [sleep, infinity]
    healthcheck: {disable: true}
    networks: [inside]
    dns: 127.0.0.1  # Docker's DNS then resolves other containers' names, and forwards nothing

  # Only this service has the key and the engine's socket. Unless the verdict is PARTIAL it stops
  # any agent that is running, and the sandbox, without which no agent can start.
  check:
    image: egress-canary-launcher
    pull_policy: never
    entrypoint:
      - sh
      - -c
      - |
        canary check --env agents --container "$$SANDBOX" && exit
        status=$$?
        agents=$$(docker ps --quiet --filter label=com.docker.compose.service=agent \
          --filter label=com.docker.compose.project=${COMPOSE_PROJECT_NAME})
        docker stop "$$SANDBOX" $$agents >/dev/null
        exit $$status
    environment:
      SANDBOX: *sandbox
      CANARY_URL: ${CANARY_URL:?}
      CANARY_API_KEY: ${CANARY_API_KEY:?}
      CANARY_CA_FILE: ${CANARY_CA_FILE:+/ca.pem}
    volumes:
      - /var/run/docker.sock:/var/run/docker.sock
      - ${CANARY_CA_FILE:-/dev/null}:/ca.pem:ro
    network_mode: host
    user: "0:0"  # who owns the socket
    cap_drop: [ALL]
    cap_add: [NET_RAW]  # for the controls of ICMP and other IP protocols
    security_opt: ["no-new-privileges:true"]
    depends_on:
      sandbox: {condition: service_started, restart: true}

  # Give it no restart policy, since Docker would start it with no check.
  agent:
    <<: *agent
    network_mode: service:sandbox
    depends_on:
      check: {condition: service_completed_successfully, restart: true}

networks:
  inside: {internal: true}

volumes:
  work:
