// Package box tests the search by a box through the API and the command line.
package box
