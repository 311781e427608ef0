/* A flat profile with libotf. It reads one stream after another, which spares the library its merge by time. */
#include <otf.h>

#include "flat.h"

static struct flat flat;

static int entered(void *data, uint64_t now, uint32_t function, uint32_t process, uint32_t source, OTF_KeyValueList *keys) {
    begin_call(&flat, now, function);
    return OTF_RETURN_OK;
}

static int left(void *data, uint64_t now, uint32_t function, uint32_t process, uint32_t source, OTF_KeyValueList *keys) {
    end_call(&flat, now);
    return OTF_RETURN_OK;
}

/* tracedrop writes one process to a stream. */
int main(int count, char **arguments) {
    OTF_FileManager *files = OTF_FileManager_open(16);
    OTF_Reader *trace = count == 2 ? OTF_Reader_open(arguments[1], files) : NULL;
    if (!trace) give_up("usage: libotf RUN.otf");
    OTF_HandlerArray *calls = OTF_HandlerArray_open();
    OTF_HandlerArray_setHandler(calls, (OTF_FunctionPointer *)entered, OTF_ENTER_RECORD);
    OTF_HandlerArray_setHandler(calls, (OTF_FunctionPointer *)left, OTF_LEAVE_RECORD);

    OTF_MasterControl *streams = OTF_Reader_getMasterControl(trace);
    char *stem = OTF_stripFilename(arguments[1]);
    for (uint32_t index = 0; index < OTF_MasterControl_getCount(streams); index++) {
        OTF_RStream *stream = OTF_RStream_open(stem, OTF_MasterControl_getEntryByIndex(streams, index)->argument, files);
        if (!stream || OTF_RStream_readEvents(stream, calls) == OTF_READ_ERROR) give_up("a stream cannot be read");
        OTF_RStream_close(stream);
    }
    print_sums(&flat);
}
