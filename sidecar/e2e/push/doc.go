// Package push tests C-STORE, STOW-RS and archives of kind dimse from end to end.
package push
