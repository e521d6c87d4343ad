package dicomio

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

// TransferSyntaxes lists the syntaxes whose pixels can be decoded, the lossless ones first.
func TransferSyntaxes() []string {
	return []string{
		ExplicitLittleEndian, ImplicitLittleEndian, JPEGLosslessSV1, JPEGLossless, JPEGLSLossless,
		JPEG2000Lossless, HTJ2KLossless, HTJ2KLosslessRPCL, RLELossless, Deflated, ExplicitBigEndian,
		JPEGBaseline, JPEGExtended, JPEGLSNearLossless, JPEG2000, HTJ2K,
	}
}

func isNative(syntax string) bool {
	return syntax == ImplicitLittleEndian || syntax == ExplicitLittleEndian || syntax == Deflated || syntax == ExplicitBigEndian
}

func mayBeLossy(syntax string) bool {
	return syntax == JPEGBaseline || syntax == JPEGExtended || syntax == JPEGLSNearLossless || syntax == JPEG2000 || syntax == HTJ2K
}
