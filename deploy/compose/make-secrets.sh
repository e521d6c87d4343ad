#!/bin/sh
# Makes the folder secrets, with a random password for each user. Running it again keeps the passwords.
set -eu
cd "$(dirname "$0")"

# Compose mounts each file with the mode that it has here, and the containers run as other users.
# So the files are readable by all, and the folder by its owner alone.
mkdir -p secrets
chmod 700 secrets
cd secrets
umask 022

for name in nats-token orthanc-password viewer-password; do
	[ -s $name ] || od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >$name
done
printf 'authorization { token: "%s" }\n' "$(cat nats-token)" >nats-authorization.conf
printf '{"RegisteredUsers": {"akin": "%s", "viewer": "%s"}}\n' "$(cat orthanc-password)" "$(cat viewer-password)" >orthanc-users.json
echo "Log in to Orthanc and OHIF as viewer, with the password in $PWD/viewer-password."
