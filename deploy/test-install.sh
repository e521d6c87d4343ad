#!/usr/bin/env bash
# Installs Akin as a user would, runs it outside the checkout without root, and removes it again.
#
#	deploy/test-install.sh deb   builds the package from the working tree, and really installs it
#	deploy/test-install.sh go    runs go install in a clone of the last commit
#
# With no argument it does both. Run it as root, on a Debian machine that has lintian and curl, and no Akin.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
chmod 755 "$scratch"
cd "$scratch"
running='' installed=''

clean_up() {
	if [ -n "$running" ]; then kill "$running" && wait "$running"; fi || true
	if [ -n "$installed" ]; then
		dpkg --purge akin >/dev/null 2>&1 || true
		rm -rf /var/lib/akin /etc/akin
		deluser --quiet --system akin || true
	fi
	rm -rf "$scratch"
}
trap clean_up EXIT

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# expect WHAT COMMAND… fails unless the command succeeds.
expect() {
	"${@:2}" >/dev/null || fail "$1"
	echo "ok: $1"
}

# start USER PATTERN COMMAND… runs a server in a bare environment until it prints the pattern, and sets url.
start() {
	local user=$1 pattern=$2 deadline=$((SECONDS + 600))
	: >log
	setpriv --reuid "$user" --regid "$(id -g "$user")" --clear-groups --no-new-privs --reset-env "${@:3}" >log 2>&1 &
	running=$!
	until grep -q "$pattern" log; do
		if ! kill -0 "$running" 2>/dev/null || ((SECONDS > deadline)); then fail "${*:3}: $(cat log)"; fi
		sleep 0.2
	done
	url=$(grep "$pattern" log | grep -o 'http://127.0.0.1:[0-9]*' | head -n 1)
	expect "${*:3} is ready, as $user" curl -fsS --noproxy '*' "$url/readyz"
}

stop() {
	kill -TERM "$running"
	expect "it stops with status 0" wait "$running"
	running=''
}

run_demo() {
	start nobody 'Serving on' "$1" demo --listen 127.0.0.1:0
	expect "the demo writes reports" grep -E '^[1-9][0-9]* structured reports' log
	stop
}

unit_setting() { sed -n "s/^$1=//p" /lib/systemd/system/akin.service; }

run_service() {
	local user command
	user=$(unit_setting User)
	read -ra command <<<"$(unit_setting Environment) $(unit_setting ExecStart)"
	start "$user" 'msg=serving' env -C "$(unit_setting WorkingDirectory)" "${command[@]}"
	expect "a command reaches the service" runuser -u "$user" -- /usr/bin/akin status --config /etc/akin/akin.toml
	stop
}

test_deb() {
	local version=0.0.0-test arch deb work
	if dpkg -s akin >/dev/null 2>&1 || id akin >/dev/null 2>&1 || [ -e /var/lib/akin ] || [ -e /etc/akin ]; then
		fail "this machine has Akin's package, user or folders, which the test would delete"
	fi
	arch=$(dpkg --print-architecture)
	deb=dist/akin_${version}_$arch.deb
	DIST=dist "$checkout/deploy/release.sh" $version "linux/$arch"
	expect "the checksums hold" env -C dist sha256sum --check SHA256SUMS
	lintian --allow-root --fail-on error,warning "$deb"

	installed=yes
	dpkg --install "$deb"
	expect "the version is the release's" grep -F $version <(/usr/bin/akin --version)
	dpkg-deb --extract "$deb" unpacked # dpkg may be set to leave out /usr/share/doc
	for work in AnnoCerv SNOMED Innolitics modernc.org/sqlite; do
		expect "$work is credited" grep -F $work unpacked/usr/share/doc/akin/NOTICES
	done
	expect "the manual is laid out as its links expect" ls unpacked/usr/share/doc/akin/{README.md,CHANGELOG.md,docs/install.md}
	expect "the unit is valid" systemd-analyze verify --man=no /lib/systemd/system/akin.service
	expect "other users cannot read the data or the secrets" \
		runuser -u nobody -- test ! -x /var/lib/akin -a ! -x /etc/akin
	expect "commands and the service share the encoder's folder" test ~akin/.cache/akin/encoder -ef /var/lib/akin/encoder
	run_demo /usr/bin/akin

	sed -i -E 's/^(listen = "127.0.0.1):[0-9]+/\1:0/' /etc/akin/akin.toml # any free port
	run_service
	cp /etc/akin/akin.toml /var/lib/akin/admin-token .

	dpkg --install "$deb"
	expect "an upgrade keeps the configuration" cmp akin.toml /etc/akin/akin.toml
	dpkg --remove akin
	expect "removal keeps the configuration" cmp akin.toml /etc/akin/akin.toml
	dpkg --purge akin
	expect "a purge takes the program and the configuration" test ! -e /usr/bin/akin -a ! -e /etc/akin
	expect "a purge keeps the data" test -s /var/lib/akin/akin.db

	dpkg --install "$deb"
	cp akin.toml /etc/akin
	run_service
	expect "a new installation takes up the old data" cmp admin-token /var/lib/akin/admin-token
}

test_go() {
	git clone --quiet "file://$checkout" clone
	GOBIN=$scratch/bin go -C clone install .
	rm -rf clone
	run_demo "$scratch/bin/akin"
}

[ "$(id -u)" = 0 ] || fail "run it as root"
[ $# -gt 0 ] || set -- deb go
for way; do
	case $way in
	deb) test_deb ;;
	go) test_go ;;
	*) fail "usage: $0 [deb] [go]" ;;
	esac
done
echo PASS
