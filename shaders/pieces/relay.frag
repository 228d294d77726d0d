// The two blocks, for the members that relay.glsl lists.
#ifdef SW_RELAY
flat in SwRelayed sw_relayed;
#define sw_scene sw_relayed
#define sw_look sw_relayed
#else
#define sw_scene sw_frame
#define sw_look sw_material
#endif
