//go:build orthanc

// The symbols that Orthanc looks for, and its callbacks. They are in C because
// a function exported from Go cannot have the const in their signatures.

#include "_cgo_export.h"

static OrthancPluginErrorCode onChange(OrthancPluginChangeType change, OrthancPluginResourceType resource, const char *id) {
  akinChanged(change, resource, (char *)id);
  return OrthancPluginErrorCode_Success;
}

static int32_t onIncoming(const OrthancPluginDicomInstance *instance) {
  akinStoring();
  return 1; // keep the instance
}

ORTHANC_PLUGINS_API int32_t OrthancPluginInitialize(OrthancPluginContext *context) {
  if (!OrthancPluginCheckVersionAdvanced(context, 1, 10, 0)) {
    OrthancPluginLogError(context, "Akin: the plugin is off: it needs Orthanc 1.10 or later");
  } else if (akinInitialize(context)) {
    OrthancPluginRegisterOnChangeCallback(context, onChange);
    OrthancPluginRegisterIncomingDicomInstanceFilter(context, onIncoming);
  }
  return 0; // anything else would keep the PACS from starting
}

ORTHANC_PLUGINS_API void OrthancPluginFinalize(void) { akinFinalize(); }

ORTHANC_PLUGINS_API const char *OrthancPluginGetName(void) { return "akin"; }

ORTHANC_PLUGINS_API const char *OrthancPluginGetVersion(void) { return akinVersion(); }
