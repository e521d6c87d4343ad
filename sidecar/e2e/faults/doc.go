// Package faults tests that Akin loses and repeats nothing while processes die and disks fill.
// It has no code of its own.
package faults
