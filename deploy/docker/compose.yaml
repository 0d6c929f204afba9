# For Docker Engine on Linux, and not its rootless mode. Edit canary.toml, and put POSTGRES_PASSWORD
# (letters and digits) in .env. Then:
#   docker compose up -d --wait
#   docker compose exec --user canary canary canary doctor
#   docker compose exec --user canary canary canary env add ci
#   docker compose exec --user canary canary canary key add ci --role run --env ci
# The API is on this host's loopback. Reach it with `ssh -L 8470:127.0.0.1:8470 SERVER`.
services:
  canary:
    build: {context: ../.., dockerfile: deploy/docker/Dockerfile, target: server}
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    # Published ports would bring only those that are listed, and no ICMP. This host's firewall
    # applies, as it does to any other program.
    network_mode: host
    # Docker gives added capabilities to root alone, so setpriv starts as root and hands three of
    # them on. SETUID and SETGID end with that step, and the server gives up NET_ADMIN and NET_RAW
    # once it is listening.
    user: "0:0"
    cap_drop: [ALL]
    cap_add: [NET_ADMIN, NET_BIND_SERVICE, NET_RAW, SETGID, SETUID]
    entrypoint:
      - setpriv
      - --reuid=10053
      - --regid=10053
      - --clear-groups
      - --inh-caps=-all,+net_admin,+net_bind_service,+net_raw
      - --ambient-caps=+net_admin,+net_bind_service,+net_raw
      - canary
    command: [serve, --config, /etc/canary/canary.toml]
    security_opt: ["no-new-privileges:true"]
    environment:
      HOME: /var/lib/canary  # libpq reads HOME, which would otherwise stay root's
      CANARY_DATABASE_URL: postgresql://canary:${POSTGRES_PASSWORD:?}@/canary?host=/run/postgresql
    volumes:
      - ./canary.toml:/etc/canary/canary.toml:ro
      - data:/var/lib/canary
      - socket:/run/postgresql
    healthcheck:
      test: [CMD, setpriv, --reuid=10053, curl, -fsS, "http://127.0.0.1:8470/healthz"]
      interval: 5s
      start_period: 3m  # for the migrations of an upgrade
    depends_on:
      database: {condition: service_healthy}

  database:
    image: postgres:15
    restart: unless-stopped
    # It listens only on a socket file, so it uses none of the host's ports.
    network_mode: none
    environment:
      POSTGRES_USER: canary
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - database:/var/lib/postgresql/data
      - socket:/var/run/postgresql
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, canary]
      interval: 2s
      retries: 30

volumes:
  data:
  database:
  socket:
