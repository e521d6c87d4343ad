// Package damage tests what Akin does when files in its data folder are lost or corrupt.
package damage
