// Package header reads what a radiograph's DICOM header says about it, in IRMA's terms.
//
// [Read] collects the attributes, which have three uses. [Apply] lets them settle what pixels must not: the side, and
// digital or film. A [Labeller] makes training labels of them. [Contradictions] finds where the pixels rule them out.
package header
