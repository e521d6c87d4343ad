#!/usr/bin/env bash
# Checks the scripts, the unit, the alerts, Compose and the manifests, without building or starting anything.
# It needs shellcheck, systemd-analyze, promtool, docker-compose and kubectl.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

shellcheck ./*.sh ./*/*.sh debian/{postinst,prerm,postrm}

# systemd-analyze wants the program to exist, and only warns of a key that it does not know.
sed 's|/usr/bin/akin|/bin/true|' systemd/akin.service >"$scratch/akin.service"
if ! warnings=$(systemd-analyze verify --man=no "$scratch/akin.service" 2>&1) || [[ $warnings == *akin.service* ]]; then
	echo "$warnings" >&2
	exit 1
fi
systemd-analyze security --offline=yes --threshold=15 systemd/akin.service | tail -n 1

promtool check rules prometheus/alerts.yml
promtool test rules prometheus/alerts_test.yml

docker-compose --file compose/compose.yaml config >"$scratch/compose.yaml"
if [ "$(grep -c 'published:' "$scratch/compose.yaml")" != "$(grep -c 'host_ip: 127.0.0.1$' "$scratch/compose.yaml")" ]; then
	echo "compose.yaml publishes a port beyond loopback" >&2
	exit 1
fi

kubectl kustomize kubernetes >/dev/null
