// Package teaching asks people what groups of like radiographs show, and keeps their answers.
//
// An answer is people's work on each image that was shown, and on no other. It reaches further images only as
// evidence: the next model learns from it what such pictures look like, and what their protocol means.
//
// To choose a question, it reads a sample of the catalogue (sample.go), works out which of those images are alike
// (pool.go) and how much is unknown of each (need.go), and takes the group that gains most (choose.go).
//
// The sample has up to 1,024 radiographs, and up to 1,024 more from earlier answers. For each pair, the odds that both
// show the same follow from the distance between their signatures, and from whether they share a description. A
// description counts for less the more images have it, and for nothing if it is generic.
//
// An image's need is greatest where its header names no body part, or where it is in a group that is unlike its label.
// The need is half as great where only the view is missing, and shrinks where the tag is sure or people have labelled
// like images. Like images for which a question has no room count in part, so a common protocol comes before a rare one.
package teaching

import (
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/store"
)

// MaxImages is the most images that a question shows.
const MaxImages = 16

// Parts is what teaching works with.
type Parts struct {
	Catalogue   *catalogue.Catalogue
	Radiographs *radiographs.Radiographs
	Store       *store.Store
	// ReportThreshold is the confidence from which a tag counts as sure.
	ReportThreshold float64
}

// Teaching asks the questions and takes the answers. It keeps nothing in memory, so any node of a cluster can take the
// answer to another's question. It is safe for concurrent use.
type Teaching struct{ parts Parts }

// New returns the teaching of an installation.
func New(parts Parts) *Teaching { return &Teaching{parts: parts} }
