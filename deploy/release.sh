#!/usr/bin/env bash
# Builds an archive for each platform, a .deb for each Linux one, and SHA256SUMS, into $DIST or deploy/dist.
# It needs Go, git, GNU tar, zip and dpkg-deb.
#
#	deploy/release.sh VERSION [OS/ARCH…]
set -euo pipefail
umask 022
version=${1:-}
if ! [[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]]; then
	echo "usage: $0 VERSION [OS/ARCH…], with a version like 1.2.0 or 1.2.0-rc1" >&2
	exit 2
fi
shift
[ $# -gt 0 ] || set -- {linux,windows,darwin}/{amd64,arm64}

dist=$(realpath -m "${DIST:-$(dirname "$0")/dist}")
cd "$(dirname "$0")/.."
mkdir -p "$dist"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# Every file is dated at the commit, so that two builds of it give the same bytes.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}
export SOURCE_DATE_EPOCH TZ=UTC LC_ALL=C

for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=akin_${version}_${os}_$arch
	echo "building $name" >&2
	GOOS=$os GOARCH=$arch deploy/build.sh "$version" "$stage/$name"
	cp -r README.md CHANGELOG.md docs "$stage/$name"
	if [ "$os" = linux ]; then
		cp deploy/akin.toml deploy/systemd/akin.service deploy/prometheus/alerts.yml "$stage/$name"
		deploy/debian/package.sh "$version" "$arch" "$stage/$name" "$dist"
	fi
	find "$stage/$name" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
	if [ "$os" = windows ]; then
		(cd "$stage" && find "$name" | sort | zip -q -X -@ -MM "$name.zip" && mv "$name.zip" "$dist")
	else
		tar -C "$stage" --sort=name --owner=0 --group=0 --numeric-owner -czf "$dist/$name.tar.gz" "$name"
	fi
done

cd "$dist"
sha256sum "akin_${version}_"* | tee SHA256SUMS
