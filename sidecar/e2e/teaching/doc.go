// Package teaching tests, through the API of a running Akin, that a site with no usable headers can be taught.
package teaching
