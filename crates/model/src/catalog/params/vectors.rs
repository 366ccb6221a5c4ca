//! The device parameters for vector widths, which say how many values of each type the device
//! prefers to process at once.
//!
//! Each row declares one parameter. `params/mod.rs` explains how to read a row.

use super::*;

params! {
    OfDevice;
    PREFERRED_VECTOR_WIDTH_CHAR: Number = param(0x1006, "preferred_vector_width_char", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR", One(Unsigned(U32)))
        .since(1, 0)
        .about("Preferred char vector width", "How many char values the driver would like a kernel to pack in one vector; 1 means that plain scalar code is as good.");
    PREFERRED_VECTOR_WIDTH_SHORT: Number = param(0x1007, "preferred_vector_width_short", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT", One(Unsigned(U32)))
        .since(1, 0)
        .about("Preferred short vector width", "How many short values the driver would like a kernel to pack in one vector; 1 means that plain scalar code is as good.");
    PREFERRED_VECTOR_WIDTH_INT: Number = param(0x1008, "preferred_vector_width_int", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT", One(Unsigned(U32)))
        .since(1, 0)
        .about("Preferred int vector width", "How many int values the driver would like a kernel to pack in one vector; 1 means that plain scalar code is as good.");
    PREFERRED_VECTOR_WIDTH_LONG: Number = param(0x1009, "preferred_vector_width_long", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG", One(Unsigned(U32)))
        .since(1, 0)
        .about("Preferred long vector width", "How many long values the driver would like a kernel to pack in one vector; 1 means that plain scalar code is as good.");
    PREFERRED_VECTOR_WIDTH_HALF: Number = param(0x1034, "preferred_vector_width_half", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF", One(Unsigned(U32)))
        .since(1, 1)
        .about("Preferred half vector width", "How many half values the driver would like a kernel to pack in one vector; 0 without half.");
    PREFERRED_VECTOR_WIDTH_FLOAT: Number = param(0x100A, "preferred_vector_width_float", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT", One(Unsigned(U32)))
        .since(1, 0)
        .about("Preferred float vector width", "How many float values the driver would like a kernel to pack in one vector; 1 means that plain scalar code is as good.");
    PREFERRED_VECTOR_WIDTH_DOUBLE: Number = param(0x100B, "preferred_vector_width_double", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE", One(Unsigned(U32)))
        .since(1, 0)
        .about("Preferred double vector width", "How many double values the driver would like a kernel to pack in one vector; 0 without double.");
    NATIVE_VECTOR_WIDTH_CHAR: Number = param(0x1036, "native_vector_width_char", "CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR", One(Unsigned(U32))).since(1, 1)
        .about("Native char vector width", "How many char values one hardware instruction handles for a work-item.");
    NATIVE_VECTOR_WIDTH_SHORT: Number = param(0x1037, "native_vector_width_short", "CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT", One(Unsigned(U32))).since(1, 1)
        .about("Native short vector width", "How many short values one hardware instruction handles for a work-item.");
    NATIVE_VECTOR_WIDTH_INT: Number = param(0x1038, "native_vector_width_int", "CL_DEVICE_NATIVE_VECTOR_WIDTH_INT", One(Unsigned(U32))).since(1, 1)
        .about("Native int vector width", "How many int values one hardware instruction handles for a work-item.");
    NATIVE_VECTOR_WIDTH_LONG: Number = param(0x1039, "native_vector_width_long", "CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG", One(Unsigned(U32))).since(1, 1)
        .about("Native long vector width", "How many long values one hardware instruction handles for a work-item.");
    NATIVE_VECTOR_WIDTH_HALF: Number = param(0x103C, "native_vector_width_half", "CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF", One(Unsigned(U32))).since(1, 1)
        .about("Native half vector width", "How many half values one hardware instruction handles for a work-item; 0 without half.");
    NATIVE_VECTOR_WIDTH_FLOAT: Number = param(0x103A, "native_vector_width_float", "CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT", One(Unsigned(U32))).since(1, 1)
        .about("Native float vector width", "How many float values one hardware instruction handles for a work-item.");
    NATIVE_VECTOR_WIDTH_DOUBLE: Number = param(0x103B, "native_vector_width_double", "CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE", One(Unsigned(U32)))
        .since(1, 1)
        .about("Native double vector width", "How many double values one hardware instruction handles for a work-item; 0 without double.");
}
