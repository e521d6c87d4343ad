// Package header reads what a radiograph's DICOM header says about it, in IRMA's terms.
//
// [Read] collects the attributes, which have three uses. [Apply] lets them settle what pixels must not: the side, and
// digital or film. A [Labeller] tells what each of them says, as a [Witness], and makes training labels of them.
// [Contradictions] finds where the pixels rule them out. The words themselves are in the package vocabulary.
package header
