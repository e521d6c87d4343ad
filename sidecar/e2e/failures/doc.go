// Package failures tests what Akin tells of the objects that it could not index or hand over, and what an
// administrator can do about them.
package failures
