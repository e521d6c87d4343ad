// Package radiograph turns the pixels of a radiograph into numbers: the reduced working copy, the
// signature that search compares, the cues that a classifier learns from, and the two features of
// the relative-vector paper (ImageCLEF 2007).
//
// Nothing here is fitted to real images, so every site computes the same values.
//
// # The working copy and the field
//
// The working copy is 8-bit grey, and is reduced by area averaging to at most 512 pixels a side. Its field is the part
// that shows the body. To get it, thin, sharp and bright strokes are painted over, so that a model cannot learn from
// lettering and markers. Margins of nearly one grey are cut off, and the 1st to 99th percentile is stretched to the
// full range.
//
// # The cues
//
// At three scales, every patch of 4×4 cells of the field is described by its gradient directions (RootSIFT). That is
// reduced to 45 components, and joined by the patch's position. The patches are pooled into a first-order Fisher vector
// over 128 words, and averaged over tilts of −20°, 0° and 20°. A test in this package fits the words to generated
// shadows of ellipsoids.
//
// The same is done for the mirror image. The sum of the two vectors is the even part, which tells a hand from a foot.
// Their difference is the odd part, which tells left from right. In this way a left hand also teaches the right one.
// The even part is joined by the field's aspect, and by the frequencies of the paper's relative vectors.
//
// # The signature
//
// A signature has a key and a detail. The key has 256 bytes: the gradient directions on a 5×5 grid, a 7×7 thumbnail and
// the aspect. An index compares keys by their L1 distance. The detail has 3,008 bytes, and is the Fisher vector at four
// bits a value. Neither depends on a model, except that a model decides which way up the image is.
package radiograph
