// Package dialects tests the whole service beside each make of archive: a real Orthanc, and stand-ins for the others.
package dialects
