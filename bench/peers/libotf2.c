/* A flat profile with libotf2. It reads one location after another, which spares the library its merge by time. */
#include <otf2/otf2.h>

#include "flat.h"

static struct flat flat;

static OTF2_CallbackCode entered(OTF2_LocationRef location, OTF2_TimeStamp now, uint64_t number, void *data,
                                 OTF2_AttributeList *attributes, OTF2_RegionRef region) {
    begin_call(&flat, now, region);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode left(OTF2_LocationRef location, OTF2_TimeStamp now, uint64_t number, void *data,
                              OTF2_AttributeList *attributes, OTF2_RegionRef region) {
    end_call(&flat, now);
    return OTF2_CALLBACK_SUCCESS;
}

/* tracedrop numbers the locations that it writes from 0. */
int main(int count, char **arguments) {
    OTF2_Reader *archive = count == 2 ? OTF2_Reader_Open(arguments[1]) : NULL;
    if (!archive) give_up("usage: libotf2 RUN.otf2");
    uint64_t locations, events;
    OTF2_Reader_SetSerialCollectiveCallbacks(archive);
    OTF2_Reader_GetNumberOfLocations(archive, &locations);
    for (uint64_t location = 0; location < locations; location++) OTF2_Reader_SelectLocation(archive, location);
    OTF2_Reader_OpenEvtFiles(archive);

    OTF2_EvtReaderCallbacks *calls = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetEnterCallback(calls, entered);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(calls, left);
    for (uint64_t location = 0; location < locations; location++) {
        OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(archive, location);
        if (!reader || OTF2_Reader_RegisterEvtCallbacks(archive, reader, calls, NULL) ||
            OTF2_Reader_ReadAllLocalEvents(archive, reader, &events))
            give_up("a location cannot be read");
        OTF2_Reader_CloseEvtReader(archive, reader);
    }
    print_sums(&flat);
}
