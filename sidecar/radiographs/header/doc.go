// Package header reads what a radiograph's DICOM header says about it, in IRMA's terms.
//
// [Read] collects the attributes, which have three uses. [Apply] lets them settle what pixels must not: the side, and
// digital or film. A [Labeller] tells what each of them says, as a [Witness], and makes training labels of them.
// [Contradictions] finds where the pixels rule them out. The words themselves are in the package vocabulary.
//
// A label is what the witnesses agree on, and has a * from the position where they differ. A witness that names several
// body parts or views, such as "HAND AND WRIST", agrees with any of them. An attribute of the whole examination, such
// as StudyDescription, gives no side, and does not dispute a view that the image's own attributes state. An organ
// stands for its region, so COLON is an abdomen. On each axis a site's rules outrank the attributes, which may only
// refine them.
//
// Attributes that disagree about the side, or that say "both" or "unpaired", give none. On a limb, LL and RL mean only
// "lateral", since DICOM defines no other term for that view. Where the pixels cannot tell a hand from a finger, the
// side is stated only if the header names one of the two. A Secondary Capture may be digital or film whatever its
// modality, unless ConversionType or DetectorType tells.
//
// Some differences are no contradiction: a more or a less specific term, terms that overlap, such as HIP for a pelvis,
// and AP against PA on a limb.
package header
