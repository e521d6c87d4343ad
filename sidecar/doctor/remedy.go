package doctor

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"syscall"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/sidecar/config"
)

var archiveRemedies = map[string]string{
	config.Orthanc:  "check url, and that Orthanc has its DICOMweb plugin at dicomweb_url",
	config.DICOMweb: "url must be the root of the DICOMweb service, the part before /studies",
	config.DIMSE:    "check url and ae_title, and that the archive knows Akin's dicom.ae_title and lets it query",
	config.Folder:   "mount the folder, let this user read it, or mend path",
}

// remedyFor knows the failures that any connection can have. It returns "" for others.
func remedyFor(err error) string {
	_, name := errors.AsType[*net.DNSError](err)
	_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
	status, answered := errors.AsType[*dicomweb.StatusError](err)
	switch {
	case name:
		return "the host's name is not known; check the url"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "nothing listens there; start the server, or check the port in the url"
	case certificate:
		return "set tls_ca to the authority that signed the server's certificate, and use a name that it bears"
	case answered && (status.Code == http.StatusUnauthorized || status.Code == http.StatusForbidden):
		return "set username and password, or token, to an account that may search, retrieve and store"
	case answered && status.Code/100 == 3:
		return "Akin follows no redirect; put the final address in the url"
	}
	return ""
}
