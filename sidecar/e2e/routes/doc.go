// Package routes tests routes and result events together, beside Orthanc, dcmtk's storescp and an outside NATS server.
//
// CI sends few images through the test of kills and outages. For more:
//
//	go test ./sidecar/e2e/routes -run Kills -timeout 1h -images 1000
package routes
