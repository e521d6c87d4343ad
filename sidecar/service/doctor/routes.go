package doctor

import (
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
)

func routeCheck(route *config.Route) check {
	remedy := "url must be the root of the DICOMweb service, the part before /studies; " +
		"a service that only stores may fail this check, and still work"
	if route.IsDIMSE() {
		remedy = "check url and ae_title, and that the destination lets the AE title " + route.CallingAE + " store images"
	}
	return check{name: "route " + route.Name, try: archive.OpenReceiver(route).Check, remedy: remedy}
}
