// Package record tests, beside a real Orthanc, that people's work is never lost and that Akin's reports never make a
// patient's record false.
package record
