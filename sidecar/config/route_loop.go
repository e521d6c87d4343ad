package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
)

// This file refuses the routes that would send images round in a loop.

// checkLeadsElsewhere refuses a destination that is plainly Akin itself, or an archive that the images come from.
// One that goes by another address gets each image once, which does no harm.
func (r *Route) checkLeadsElsewhere(c *Config) error {
	host, port := hostAndPort(r.URL)
	for _, listen := range []string{c.DICOM.Listen, c.HTTP.Listen} {
		ownHost, ownPort, _ := net.SplitHostPort(listen)
		if port == ownPort && host == plainHost(ownHost) {
			return errors.New("url is Akin's own address, so the images would only come back")
		}
	}

	for _, name := range r.Archives {
		archive := c.Archives[name]
		archiveURL := cmp.Or(archive.DICOMwebURL, archive.URL)
		archiveHost, archivePort := hostAndPort(archiveURL)
		// One server may hold several archives, under other AE titles or paths.
		sameService := pathOf(r.URL) == pathOf(archiveURL) && (!r.IsDIMSE() || r.AETitle == archive.AETitle)
		if host == archiveHost && port == archivePort && sameService {
			const format = "url is that of archives.%s, which would be sent its own images; list only the others in archives"
			return fmt.Errorf(format, name)
		}
	}
	return nil
}

// hostAndPort returns where a URL leads, in one spelling.
func hostAndPort(address string) (host, port string) {
	u, err := url.Parse(address)
	if err != nil {
		return "", ""
	}
	defaultPorts := map[string]string{"http": "80", "https": "443"}
	return plainHost(u.Hostname()), cmp.Or(u.Port(), defaultPorts[u.Scheme])
}

// plainHost gives all the usual names of this machine one spelling.
func plainHost(host string) string {
	address, err := netip.ParseAddr(host)
	isOwn := err == nil && (address.IsUnspecified() || host == "127.0.0.1" || host == "::1")
	if isOwn || host == "" {
		return "localhost"
	}
	return strings.ToLower(host)
}

func pathOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.TrimRight(u.Path, "/")
}
