// Package commitment tests storage commitment in both roles, beside Orthanc and pynetdicom.
package commitment
