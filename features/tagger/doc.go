// Package tagger learns IRMA codes from labelled radiographs, says how far each answer can be
// trusted, and ranks similar cases.
//
// Train makes a Model from Examples, whose codes may be partial and partly wrong. Describe turns an
// image into a Case, which Model.Annotate answers and Rerank compares. CrossValidate and Test
// measure all of it. docs/methods.md explains the methods.
package tagger
