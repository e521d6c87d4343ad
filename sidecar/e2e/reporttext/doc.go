// Package reporttext tests the radiologists' own reports, from an HL7 sender and from a real archive.
package reporttext
