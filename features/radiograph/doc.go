// Package radiograph turns the pixels of a radiograph into numbers: the reduced working copy, the
// signature that search compares, the cues that a classifier learns from, and the two features of
// the relative-vector paper (ImageCLEF 2007).
//
// Nothing here is fitted to real images, so every site computes the same values.
package radiograph
