package dicomio

import (
	"slices"

	"example.com/akin/dicomio/codec"
)

// The transfer syntaxes that can be read (PS3.5 annex A).
const (
	ImplicitLittleEndian = "1.2.840.10008.1.2"
	ExplicitLittleEndian = "1.2.840.10008.1.2.1"
	Deflated             = "1.2.840.10008.1.2.1.99"
	ExplicitBigEndian    = "1.2.840.10008.1.2.2"
	RLELossless          = "1.2.840.10008.1.2.5"
	JPEGBaseline         = "1.2.840.10008.1.2.4.50"
	JPEGExtended         = "1.2.840.10008.1.2.4.51"
	JPEGLossless         = "1.2.840.10008.1.2.4.57"
	JPEGLosslessSV1      = "1.2.840.10008.1.2.4.70"
	JPEGLSLossless       = "1.2.840.10008.1.2.4.80"
	JPEGLSNearLossless   = "1.2.840.10008.1.2.4.81"
	JPEG2000Lossless     = "1.2.840.10008.1.2.4.90"
	JPEG2000             = "1.2.840.10008.1.2.4.91"
	HTJ2KLossless        = "1.2.840.10008.1.2.4.201"
	HTJ2KLosslessRPCL    = "1.2.840.10008.1.2.4.202"
	HTJ2K                = "1.2.840.10008.1.2.4.203"
)

// Retired and private syntaxes that old archives hold.
const (
	jpegSpectralSelection  = "1.2.840.10008.1.2.4.53"
	jpegProgressive        = "1.2.840.10008.1.2.4.55"
	privateBigEndianPixels = "1.2.840.113619.5.2" // GE: implicit VR little endian in all but the pixel data
)

// TransferSyntaxes lists the syntaxes whose pixels can be decoded, the lossless ones first.
func TransferSyntaxes() []string {
	return []string{
		ExplicitLittleEndian, ImplicitLittleEndian, JPEGLosslessSV1, JPEGLossless, JPEGLSLossless,
		JPEG2000Lossless, HTJ2KLossless, HTJ2KLosslessRPCL, RLELossless, Deflated, ExplicitBigEndian,
		JPEGBaseline, JPEGExtended, JPEGLSNearLossless, JPEG2000, HTJ2K,
	}
}

// isNative reports whether a transfer syntax has pixel data that is not encapsulated.
func isNative(syntax string) bool {
	switch syntax {
	case ImplicitLittleEndian, ExplicitLittleEndian, Deflated, ExplicitBigEndian, privateBigEndianPixels:
		return true
	}
	return false
}

func mayBeLossy(syntax string) bool {
	switch syntax {
	case JPEGBaseline, JPEGExtended, JPEGLSNearLossless, JPEG2000, HTJ2K, jpegSpectralSelection, jpegProgressive:
		return true
	}
	return false
}

// checkSyntax returns an error for a transfer syntax that is not supported. When pixel data cannot
// be read, that tells an unknown compression from a broken file.
func checkSyntax(syntax string) error {
	if isNative(syntax) || slices.Contains(TransferSyntaxes(), syntax) {
		return nil
	}
	return codec.Unsupported("the transfer syntax %.64q; have the archive send the image uncompressed", syntax)
}
