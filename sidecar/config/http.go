package config

import (
	"errors"
	"fmt"

	"example.com/akin/dicomio"
)

// HTTP sets up the API.
type HTTP struct {
	Endpoint
	MaxUploadMB int64 `toml:"max_upload_mb"`
}

func defaultHTTP() HTTP {
	return HTTP{Endpoint: Endpoint{Listen: "127.0.0.1:8470"}, MaxUploadMB: 256}
}

func (h *HTTP) complete(dir string) error {
	switch {
	case h.Listen == "":
		return errors.New("listen must name an address")
	case h.MaxUploadMB < 1 || h.MaxUploadMB > dicomio.MaxObjectSize>>20:
		return fmt.Errorf("max_upload_mb must be from 1 to %d", dicomio.MaxObjectSize>>20)
	case h.CA != "":
		return errors.New("tls_ca is not supported; callers are known by their tokens")
	}
	return h.Endpoint.complete(dir)
}
