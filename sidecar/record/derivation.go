package record

// Derivation is what an image's header says of how it was made from other images. It is stored as JSON.
type Derivation struct {
	Level DerivationLevel `json:"level,omitempty"`
	// Sources has the UIDs in its Source Image Sequence.
	Sources []string `json:"sources,omitempty"`
}

// DerivationLevel is how far an image is from the exposure (PS3.3 C.7.6.1.1.2). Each is further than the one before.
type DerivationLevel int

const (
	// Acquired is the level of an image whose Image Type is ORIGINAL\PRIMARY, or is not stated.
	Acquired DerivationLevel = iota
	// Derived is the level of DERIVED\PRIMARY, which many modalities give to all their processed images.
	Derived
	// Secondary is the level of an image that was made after the examination. Its Image Type says SECONDARY, or it is a
	// Secondary Capture, or it has been de-identified.
	Secondary
)
