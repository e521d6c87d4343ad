package doctor

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"syscall"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store/lock"
)

// archiveRemedies has the general advice for each kind of archive.
var archiveRemedies = map[string]string{
	config.Orthanc:  "check url, and that Orthanc has its DICOMweb plugin at dicomweb_url",
	config.DICOMweb: "url must be the root of the DICOMweb service, the part before /studies",
	config.DIMSE:    "check url and ae_title, and that the archive knows Akin's dicom.ae_title and lets it query",
	config.Folder:   "mount the folder, let this user read it, or mend path",
}

// connectionRemedy returns the advice for a failure that any connection can have. It returns "" for other errors.
func connectionRemedy(err error) string {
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
	case errors.Is(err, lock.ErrSharedConnection):
		return "change the pooler's settings, or let database.url name PostgreSQL itself"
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
