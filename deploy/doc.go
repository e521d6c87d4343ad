// Package deploy holds no code. Its folder has what installs Akin, as docs/install.md
// describes, and its tests keep the configuration files there in step with the program.
package deploy
