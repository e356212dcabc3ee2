# Opens the database, the broker and the store to workers on other hosts. Their traffic is not
# encrypted: give an address on a private network or a VPN. In .env:
#
#   COMPOSE_FILE=docker-compose.yml:deploy/remote-workers.yml
#   GLOSSA_PRIVATE_ADDRESS=10.8.0.1
services:
  postgres:
    networks: [inside, outside]
    ports: ["${GLOSSA_PRIVATE_ADDRESS:?set it in .env}:5432:5432"]
  redis:
    networks: [inside, outside]
    ports: ["${GLOSSA_PRIVATE_ADDRESS:?set it in .env}:6379:6379"]
  store:
    networks: [inside, outside]
    ports: ["${GLOSSA_PRIVATE_ADDRESS:?set it in .env}:8333:8333"]
