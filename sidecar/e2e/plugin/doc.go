// Package plugin tests the native plugin inside a real Orthanc, with a real NATS server.
package plugin
