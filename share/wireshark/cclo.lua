-- A Wireshark dissector for the 64-byte header with which ACCL's CCLO starts each RDMA SEND.
--
--   wireshark -X lua_script:cclo.lua run.pcap
--
-- Or copy it to ~/.local/lib/wireshark/plugins/. It runs after Wireshark's own dissectors, so it
-- does not compete with their guesses at the payload, and it works on frames that were cut short.

local HEADER_BYTES = 64
local USED_BYTES = 32 -- the rest are zeros
local BTH_BYTES = 12
local ICRC_BYTES = 4
local UDP_BYTES = 8
local SEND_FIRST, SEND_ONLY = 0x00, 0x04
local STREAM_BASE = 9

local EAGER, ADDRESS = 0, 2
local TYPE_NAMES = { [0] = "eager", "rendezvous", "address", "done" }

local cclo = Proto("cclo", "ACCL CCLO message header")

-- In their order on the wire, where all are little-endian.
local LAYOUT = {
    { name = "count", bytes = 4, field = ProtoField.uint32("cclo.count", "Count") },
    { name = "tag", bytes = 4, field = ProtoField.uint32("cclo.tag", "Tag", base.DEC_HEX) },
    { name = "src", bytes = 4, field = ProtoField.uint32("cclo.src", "Source rank") },
    { name = "seq", bytes = 4, field = ProtoField.uint32("cclo.seq", "Sequence number") },
    { name = "stream", bytes = 4, field = ProtoField.uint32("cclo.stream", "Stream") },
    { name = "session", bytes = 2, field = ProtoField.uint16("cclo.session", "Session") },
    { name = "type", bytes = 1, field = ProtoField.uint8("cclo.type", "Type", base.DEC, TYPE_NAMES) },
    { name = "host", bytes = 1, field = ProtoField.bool("cclo.host", "In host memory") },
    { name = "address", bytes = 8, field = ProtoField.uint64("cclo.address", "Address", base.HEX) },
}

for _, part in ipairs(LAYOUT) do
    cclo.fields[part.name] = part.field
end

local unknown_type = ProtoExpert.new("cclo.type.unknown", "No CCLO sends this type of message",
    expert.group.PROTOCOL, expert.severity.WARN)
cclo.experts = { unknown_type }

local opcode_field = Field.new("infiniband.bth.opcode")
local udp_length_field = Field.new("udp.length")

local function is_zeros(range)
    return not range:raw():find("[^\0]")
end

-- What was captured of the header, or nil if the frame has none.
local function find_header()
    local opcode, udp_length = opcode_field(), udp_length_field()
    if not opcode or not udp_length or (opcode.value ~= SEND_FIRST and opcode.value ~= SEND_ONLY) then
        return nil
    end
    local frame = opcode.source
    local start = opcode.offset + BTH_BYTES
    local captured = math.min(frame:len() - start, HEADER_BYTES)
    if udp_length.value < UDP_BYTES + BTH_BYTES + HEADER_BYTES + ICRC_BYTES or captured < USED_BYTES then
        return nil
    end
    -- Other programs' SENDs are unlikely to have the zeros.
    if captured > USED_BYTES and not is_zeros(frame(start + USED_BYTES, captured - USED_BYTES)) then
        return nil
    end
    return frame(start, captured)
end

local function add_fields(tree, header)
    local values, offset = {}, 0
    for _, part in ipairs(LAYOUT) do
        local range = header:range(offset, part.bytes)
        tree:add_le(part.field, range)
        values[part.name] = part.bytes == 8 and range:le_uint64() or range:le_uint()
        offset = offset + part.bytes
    end
    return values
end

local function summary(values)
    local tag = values.tag == 0xFFFFFFFF and "any" or string.format("%.0f", values.tag)
    local text = string.format("%s from rank %.0f, tag %s, %.0f %s", TYPE_NAMES[values.type] or "unknown",
        values.src, tag, values.count, values.type == ADDRESS and "elements" or "bytes")
    if values.type ~= EAGER then
        return string.format("%s at %s 0x%s", text, values.host ~= 0 and "host" or "card",
            values.address:tohex())
    elseif values.stream ~= 0 then
        return string.format("%s, to stream %.0f", text, values.stream - STREAM_BASE)
    end
    return string.format("%s, seq %.0f", text, values.seq)
end

function cclo.dissector(_, pinfo, root)
    local header = find_header()
    if not header then
        return
    end
    local tree = root:add(cclo, header)
    local values = add_fields(tree, header)
    if not TYPE_NAMES[values.type] then
        tree:add_proto_expert_info(unknown_type)
    end
    tree:append_text(": " .. summary(values))
    pinfo.cols.protocol = "CCLO"
    pinfo.cols.info:prepend(summary(values) .. " | ")
end

register_postdissector(cclo)
