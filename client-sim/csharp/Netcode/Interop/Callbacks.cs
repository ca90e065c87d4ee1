#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Lockstep.Netcode.Interop
{
    /// <summary>A delegate that the library can call, for as long as this is held.</summary>
    readonly struct Callback
    {
        readonly Delegate function;

        Callback(Delegate function, IntPtr address) => (this.function, Address) = (function, address);

        public IntPtr Address { get; }

        public static Callback Of<T>(T function) where T : Delegate =>
            new Callback(function, Marshal.GetFunctionPointerForDelegate(function));

        /// <summary>Null for a hook that is not set, so that the library uses its default.</summary>
        public IntPtr If(Delegate? hook) => hook == null ? IntPtr.Zero : Address;
    }

    /// <summary>All that the library calls in a client. They are static, marked and in no generic
    /// type, as IL2CPP needs. None lets an exception into native code. A match's hook may be
    /// called outside any scope, as when a property reads the match, so it asks that for its host.</summary>
    static unsafe class Callbacks
    {
        const CallingConvention C = CallingConvention.Cdecl;

        public static readonly Callback OnRefusal = Callback.Of<WriteFunction>(CallOnRefusal);
        public static readonly Callback OnFrame = Callback.Of<FrameFunction>(CallOnFrame);
        public static readonly Callback OnCue = Callback.Of<OnCueFunction>(CallOnCue);
        public static readonly Callback OnPredictedCue = Callback.Of<OnPredictedCueFunction>(CallOnPredictedCue);
        public static readonly Callback OpenContent = Callback.Of<OpenContentFunction>(CallOpenContent);
        public static readonly Callback Create = Callback.Of<CreateFunction>(CallCreate);
        public static readonly Callback Free = Callback.Of<FreeFunction>(CallFree);
        public static readonly Callback Step = Callback.Of<FrameFunction>(CallStep);
        public static readonly Callback Save = Callback.Of<SinkFunction>(CallSave);
        public static readonly Callback Load = Callback.Of<LoadFunction>(CallLoad);
        public static readonly Callback Checksum = Callback.Of<ChecksumFunction>(CallChecksum);
        public static readonly Callback Over = Callback.Of<OverFunction>(CallOver);
        public static readonly Callback Result = Callback.Of<SinkFunction>(CallResult);
        public static readonly Callback Persist = Callback.Of<SinkFunction>(CallPersist);
        public static readonly Callback Checkpoints = Callback.Of<CheckpointsFunction>(CallCheckpoints);
        public static readonly Callback Cue = Callback.Of<CueFunction>(CallCue);
        public static readonly Callback Map = Callback.Of<SinkFunction>(CallMap);
        public static readonly Callback View = Callback.Of<ViewFunction>(CallView);
        public static readonly Callback Predict = Callback.Of<PredictFunction>(CallPredict);
        public static readonly Callback Copy = Callback.Of<CopyFunction>(CallCopy);
        public static readonly Callback BotWords = Callback.Of<BotWordsFunction>(CallBotWords);
        public static readonly Callback BotCommand = Callback.Of<BotCommandFunction>(CallBotCommand);
        public static readonly Callback Cheat = Callback.Of<CheatFunction>(CallCheat);

        [UnmanagedFunctionPointer(C)]
        delegate void WriteFunction(IntPtr context, byte* data, nuint size);
        [UnmanagedFunctionPointer(C)]
        delegate IntPtr OpenContentFunction(NativeBytes content, NativeSink error);
        [UnmanagedFunctionPointer(C)]
        delegate IntPtr CreateFunction(NativeSetup* setup, NativeSink error);
        [UnmanagedFunctionPointer(C)]
        delegate void FreeFunction(IntPtr handle);
        [UnmanagedFunctionPointer(C)]
        delegate void FrameFunction(IntPtr handle, NativeFrame* frame);
        [UnmanagedFunctionPointer(C)]
        delegate void SinkFunction(IntPtr match, NativeSink sink);
        [UnmanagedFunctionPointer(C)]
        delegate byte LoadFunction(IntPtr match, NativeBytes snapshot);
        [UnmanagedFunctionPointer(C)]
        delegate ulong ChecksumFunction(IntPtr match);
        [UnmanagedFunctionPointer(C)]
        delegate byte OverFunction(IntPtr match);
        [UnmanagedFunctionPointer(C)]
        delegate int CheckpointsFunction(IntPtr match);
        [UnmanagedFunctionPointer(C)]
        delegate byte CueFunction(IntPtr match, int index, NativeCue* cue);
        [UnmanagedFunctionPointer(C)]
        delegate void ViewFunction(IntPtr match, int seat, NativeSink json);
        [UnmanagedFunctionPointer(C)]
        delegate byte PredictFunction(IntPtr match, int seat, uint* inputs, int count, NativePose* pose);
        [UnmanagedFunctionPointer(C)]
        delegate void CopyFunction(IntPtr to, IntPtr from);
        [UnmanagedFunctionPointer(C)]
        delegate void BotWordsFunction(IntPtr match, int seat, NativeBotMemory* memory, uint* words);
        [UnmanagedFunctionPointer(C)]
        delegate void BotCommandFunction(IntPtr match, int seat, NativeBotMemory* memory, NativeSink command);
        [UnmanagedFunctionPointer(C)]
        delegate void CheatFunction(IntPtr match, int seat);
        [UnmanagedFunctionPointer(C)]
        delegate void OnCueFunction(IntPtr context, NativeCue* cue);
        [UnmanagedFunctionPointer(C)]
        delegate void OnPredictedCueFunction(IntPtr context, NativeCue* cue, uint id, CueStage stage);

        [MonoPInvokeCallback(typeof(WriteFunction))]
        static void CallOnRefusal(IntPtr context, byte* data, nuint size) =>
            Host.Current.Refusal.Write(new NativeBytes(data, (int)size).Span);

        [MonoPInvokeCallback(typeof(FrameFunction))]
        static void CallOnFrame(IntPtr context, NativeFrame* frame)
        {
            try { Host.Current.OnFrame!(new Frame(frame)); }
            catch (Exception thrown) { Host.Current.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(OnCueFunction))]
        static void CallOnCue(IntPtr context, NativeCue* cue)
        {
            try { Host.Current.OnCue!(cue->ToCue(Host.Current.Strings)); }
            catch (Exception thrown) { Host.Current.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(OnPredictedCueFunction))]
        static void CallOnPredictedCue(IntPtr context, NativeCue* cue, uint id, CueStage stage)
        {
            try { Host.Current.OnPredictedCue!(cue->ToCue(Host.Current.Strings), id, stage); }
            catch (Exception thrown) { Host.Current.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(OpenContentFunction))]
        static IntPtr CallOpenContent(NativeBytes content, NativeSink error)
        {
            try { return Handles.To(Host.Current.OpenContent(content.Span)); }
            catch (Exception thrown) { Host.Current.Refuse(thrown, error); }
            return IntPtr.Zero;
        }

        [MonoPInvokeCallback(typeof(CreateFunction))]
        static IntPtr CallCreate(NativeSetup* setup, NativeSink error)
        {
            try { return Handles.To(Host.Current.Create(setup)); }
            catch (Exception thrown) { Host.Current.Refuse(thrown, error); }
            return IntPtr.Zero;
        }

        [MonoPInvokeCallback(typeof(FreeFunction))]
        static void CallFree(IntPtr handle)
        {
            try { Handles.Free(handle); }
            catch (Exception thrown) { Host.Current.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(FrameFunction))]
        static void CallStep(IntPtr match, NativeFrame* frame)
        {
            try { HostedMatch.Of(match).Step(new Frame(frame)); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(SinkFunction))]
        static void CallSave(IntPtr match, NativeSink sink)
        {
            try { sink.Put(HostedMatch.Of(match).Save()); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(LoadFunction))]
        static byte CallLoad(IntPtr match, NativeBytes snapshot)
        {
            try { return Byte(HostedMatch.Of(match).Load(snapshot.Span)); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
            return 0;
        }

        [MonoPInvokeCallback(typeof(ChecksumFunction))]
        static ulong CallChecksum(IntPtr match)
        {
            try { return HostedMatch.Of(match).Checksum(); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
            return 0;
        }

        [MonoPInvokeCallback(typeof(OverFunction))]
        static byte CallOver(IntPtr match)
        {
            try { return Byte(HostedMatch.Of(match).Over()); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
            return 0;
        }

        [MonoPInvokeCallback(typeof(SinkFunction))]
        static void CallResult(IntPtr match, NativeSink sink)
        {
            try { sink.Put(HostedMatch.Of(match).Result()); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(SinkFunction))]
        static void CallPersist(IntPtr match, NativeSink sink)
        {
            try { sink.Put(HostedMatch.Of(match).Persist()); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(CheckpointsFunction))]
        static int CallCheckpoints(IntPtr match)
        {
            try { return HostedMatch.Of(match).Checkpoints(); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
            return 0;
        }

        [MonoPInvokeCallback(typeof(CueFunction))]
        static byte CallCue(IntPtr match, int index, NativeCue* cue)
        {
            try { return Byte(HostedMatch.Of(match).Cue(index, cue)); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
            return 0;
        }

        [MonoPInvokeCallback(typeof(SinkFunction))]
        static void CallMap(IntPtr match, NativeSink sink)
        {
            try { sink.Put(HostedMatch.Of(match).Map()); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(ViewFunction))]
        static void CallView(IntPtr match, int seat, NativeSink json)
        {
            try { json.Put(HostedMatch.Of(match).View(seat)); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(PredictFunction))]
        static byte CallPredict(IntPtr match, int seat, uint* inputs, int count, NativePose* pose)
        {
            try { return Byte(HostedMatch.Of(match).Predict(seat, inputs, count, pose)); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
            return 0;
        }

        [MonoPInvokeCallback(typeof(CopyFunction))]
        static void CallCopy(IntPtr to, IntPtr from)
        {
            try { HostedMatch.Of(to).CopyFrom(HostedMatch.Of(from)); }
            catch (Exception thrown) { HostedMatch.Of(to).Host.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(BotWordsFunction))]
        static void CallBotWords(IntPtr match, int seat, NativeBotMemory* memory, uint* words)
        {
            try { HostedMatch.Of(match).BotInput(seat, MemoryOf(memory), words); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(BotCommandFunction))]
        static void CallBotCommand(IntPtr match, int seat, NativeBotMemory* memory, NativeSink command)
        {
            try { command.Put(HostedMatch.Of(match).BotCommand(seat, MemoryOf(memory))); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
        }

        [MonoPInvokeCallback(typeof(CheatFunction))]
        static void CallCheat(IntPtr match, int seat)
        {
            try { HostedMatch.Of(match).Cheat(seat); }
            catch (Exception thrown) { HostedMatch.Of(match).Host.Fail(thrown); }
        }

        static byte Byte(bool value) => value ? (byte)1 : (byte)0;

        static BotMemory MemoryOf(NativeBotMemory* memory) =>
            new BotMemory(memory->Seed, new Span<uint>(memory->Words, NativeBotMemory.WordCount));

        // Ahead-of-time compilers know this attribute by its name alone.
        [AttributeUsage(AttributeTargets.Method)]
        sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) => Type = type;

            public Type Type { get; }
        }
    }
}
