package archive

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"syscall"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/sidecar/config"
)

// generalRemedies has the general advice for each kind of archive.
var generalRemedies = map[string]string{
	config.Orthanc:  "check url, and that Orthanc has its DICOMweb plugin at dicomweb_url",
	config.DICOMweb: "url must be the root of the DICOMweb service, the part before /studies",
	config.DIMSE:    "check url and ae_title, and that the archive knows Akin's dicom.ae_title and lets it query",
	config.Folder:   "mount the folder, let this user read it, or mend path",
}

// Remedy returns the advice for a failure to reach an archive of some kind.
func Remedy(kind string, err error) string {
	general := generalRemedies[kind]
	networkErr, isNetworkErr := errors.AsType[net.Error](err)
	if errors.Is(err, errNoAnswer) || (isNetworkErr && networkErr.Timeout()) {
		general = "restart its server if that is frozen, and check the network and any firewall on the way"
	}
	return cmp.Or(ConnectionRemedy(err), general)
}

// ConnectionRemedy returns the advice for a failure that any connection can have. It returns "" for other errors.
func ConnectionRemedy(err error) string {
	_, unknownHost := errors.AsType[*net.DNSError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	answer, answered := errors.AsType[*dicomweb.StatusError](err)
	switch {
	case unknownHost:
		return "the host's name is not known; check the url"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "nothing listens there; start the server, or check the port in the url"
	case badCertificate:
		return "set tls_ca to the authority that signed the server's certificate, and use a name that it bears"
	case answered:
		return httpStatusRemedy(answer.Code)
	}
	return ""
}

// httpStatusRemedy returns the advice for a refusal or a redirect. It returns "" for any other status.
func httpStatusRemedy(status int) string {
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "set username and password, or another login, to an account that may search, retrieve and store"
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		return "Akin follows no redirect; put the final address in the url"
	}
	return ""
}
